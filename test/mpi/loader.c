/* Loads a library, and prints how many signals have a handler then. Usage: loader LIBRARY */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int handled = 0;

    /* A sanitizer may have set some. */
    for (int number = 1; number < NSIG; number++) {
        signal(number, SIG_DFL);
    }
    if (argc != 2 || dlopen(argv[1], RTLD_NOW) == NULL) {
        fprintf(stderr, "%s\n", argc != 2 ? "usage: loader LIBRARY" : dlerror());
        return EXIT_FAILURE;
    }
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        handled += action.sa_handler != SIG_DFL;
    }
    printf("handled: %d\n", handled);
    return EXIT_SUCCESS;
}
