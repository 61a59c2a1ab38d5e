#include "heap.h"

#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/numbers.h"

static int64_t held;

static struct {
    unsigned countdown, site_count;
    bool new_sites_only;
    void (*on_failure)(void);
    const void *sites[512];
} sabotage;

void heap_fail_at(unsigned number, bool new_sites_only, void (*on_failure)(void))
{
    sabotage.countdown = number;
    sabotage.new_sites_only = new_sites_only;
    sabotage.on_failure = on_failure;
}

static bool is_new_site(const void *site)
{
    for (unsigned index = 0; index < sabotage.site_count; index++) {
        if (sabotage.sites[index] == site) {
            return false;
        }
    }
    sabotage.sites[sabotage.site_count++ % MV2_COUNT_OF(sabotage.sites)] = site;
    return true;
}

static bool fails_at(const void *site)
{
    if (sabotage.countdown == 0 || (sabotage.new_sites_only && !is_new_site(site)) ||
        --sabotage.countdown > 0) {
        return false;
    }
    sabotage.on_failure();
    errno = ENOMEM;
    return true;
}

#define FAILS() fails_at(__builtin_return_address(0))

static void *counted(void *block)
{
    held += (int64_t)malloc_usable_size(block);
    return block;
}

static void *watched_malloc(size_t bytes)
{
    return FAILS() ? NULL : counted(malloc(bytes));
}

static void *watched_calloc(size_t count, size_t bytes)
{
    return FAILS() ? NULL : counted(calloc(count, bytes));
}

static void *watched_aligned_alloc(size_t alignment, size_t bytes)
{
    return FAILS() ? NULL : counted(aligned_alloc(alignment, bytes));
}

static void *watched_realloc(void *block, size_t bytes)
{
    if (FAILS()) {
        return NULL;
    }
    held -= (int64_t)malloc_usable_size(block);
    return counted(realloc(block, bytes));
}

static char *watched_strdup(const char *text)
{
    return FAILS() ? NULL : counted(strdup(text));
}

__attribute__((format(printf, 2, 3))) static int watched_asprintf(char **text, const char *format,
                                                                  ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = FAILS() ? -1 : vasprintf(text, format, arguments);
    va_end(arguments);
    counted(length >= 0 ? *text : NULL);
    return length;
}

static FILE *watched_open_memstream(char **text, size_t *length)
{
    return FAILS() ? NULL : open_memstream(text, length);
}

static void watched_free(void *block)
{
    held -= (int64_t)malloc_usable_size(block);
    free(block);
}

static const struct {
    const char *name;
    void *function;
} stand_ins[] = {
    {"malloc", watched_malloc},
    {"calloc", watched_calloc},
    {"aligned_alloc", watched_aligned_alloc},
    {"realloc", watched_realloc},
    {"strdup", watched_strdup},
    {"asprintf", watched_asprintf},
    {"open_memstream", watched_open_memstream},
    {"free", watched_free},
};

static void redirect(void **slot, const char *name)
{
    const uintptr_t page = (uintptr_t)slot & -(uintptr_t)getpagesize();
    for (size_t index = 0; index < MV2_COUNT_OF(stand_ins); index++) {
        if (strcmp(name, stand_ins[index].name) == 0) {
            mprotect((void *)page, 1, PROT_READ | PROT_WRITE);
            *slot = stand_ins[index].function;
        }
    }
}

static uintptr_t dynamic_entry(const struct link_map *library, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = library->l_ld;
    while (entry->d_tag != tag && entry->d_tag != DT_NULL) {
        entry++;
    }
    return entry->d_un.d_val;
}

static void redirect_table(const struct link_map *library, Elf64_Sxword start, Elf64_Sxword size)
{
    const Elf64_Rela *table = (const Elf64_Rela *)dynamic_entry(library, start);
    const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_entry(library, DT_SYMTAB);
    const char *names = (const char *)dynamic_entry(library, DT_STRTAB);

    for (size_t index = 0; index < dynamic_entry(library, size) / sizeof *table; index++) {
        redirect((void **)(library->l_addr + table[index].r_offset),
                 names + symbols[ELF64_R_SYM(table[index].r_info)].st_name);
    }
}

/* To rewrite the plug-ins' own tables of imports leaves MPI, UCC, UCX and the sanitizers alone. */
bool heap_watch(void)
{
    bool found = false;

    for (const struct link_map *library = _r_debug.r_map; library != NULL;
         library = library->l_next) {
        if (strstr(library->l_name, "/libucc_tl_mv2.so") != NULL ||
            strstr(library->l_name, "/mca_coll_mv2.so") != NULL) {
            redirect_table(library, DT_JMPREL, DT_PLTRELSZ);
            redirect_table(library, DT_RELA, DT_RELASZ);
            found = true;
        }
    }
    return found;
}

int64_t heap_of_mv2(void)
{
    return held;
}

__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);

int64_t heap_of_process(void)
{
    if (__sanitizer_get_current_allocated_bytes != NULL) {
        return (int64_t)__sanitizer_get_current_allocated_bytes();
    }
    const struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

int64_t resident_peak(void)
{
    static const char label[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "re");
    FILE *reset = fopen("/proc/self/clear_refs", "we");
    char line[256];

    while (status != NULL && reset != NULL && fgets(line, sizeof line, status) != NULL) {
        if (strncmp(line, label, strlen(label)) == 0) {
            fclose(status);
            fputs("5", reset);
            fclose(reset);
            return strtoll(line + strlen(label), NULL, 10) * (int64_t)MV2_KIB;
        }
    }
    perror("cannot read and reset the peak of resident memory");
    abort();
}
