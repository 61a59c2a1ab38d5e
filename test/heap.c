#include "heap.h"

#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/numbers.h"

static int64_t held;

/* Open MPI frees the component's modules, which come from malloc. */
static bool has_component;
static void *blocks_from_malloc;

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

static int by_address(const void *one, const void *other)
{
    return ((uintptr_t)one > (uintptr_t)other) - ((uintptr_t)one < (uintptr_t)other);
}

static void uncount(void *block)
{
    held -= (int64_t)malloc_usable_size(block);
    tdelete(block, &blocks_from_malloc, by_address);
}

static void *watched_malloc(size_t bytes)
{
    void *block = FAILS() ? NULL : counted(malloc(bytes));

    if (has_component) {
        tsearch(block, &blocks_from_malloc, by_address);
    }
    return block;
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
    uncount(block);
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
    uncount(block);
    free(block);
}

static void free_of_open_mpi(void *block)
{
    if (tfind(block, &blocks_from_malloc, by_address) != NULL) {
        uncount(block);
    }
    free(block);
}

typedef struct {
    const char *name;
    void *function;
} stand_in_t;

static const stand_in_t for_open_mpi[] = {{"free", free_of_open_mpi}, {0}};

static const stand_in_t for_mv2[] = {
    {"malloc", watched_malloc},
    {"calloc", watched_calloc},
    {"aligned_alloc", watched_aligned_alloc},
    {"realloc", watched_realloc},
    {"strdup", watched_strdup},
    {"asprintf", watched_asprintf},
    {"open_memstream", watched_open_memstream},
    {"free", watched_free},
    {0},
};

static void redirect(void **slot, const char *name, const stand_in_t *stand_ins)
{
    const uintptr_t page = (uintptr_t)slot & -(uintptr_t)getpagesize();
    for (const stand_in_t *stand_in = stand_ins; stand_in->name != NULL; stand_in++) {
        if (strcmp(name, stand_in->name) == 0) {
            mprotect((void *)page, 1, PROT_READ | PROT_WRITE);
            *slot = stand_in->function;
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

static void redirect_table(const struct link_map *library, Elf64_Sxword start, Elf64_Sxword size,
                           const stand_in_t *stand_ins)
{
    const Elf64_Rela *table = (const Elf64_Rela *)dynamic_entry(library, start);
    const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_entry(library, DT_SYMTAB);
    const char *names = (const char *)dynamic_entry(library, DT_STRTAB);

    for (size_t index = 0; index < dynamic_entry(library, size) / sizeof *table; index++) {
        redirect((void **)(library->l_addr + table[index].r_offset),
                 names + symbols[ELF64_R_SYM(table[index].r_info)].st_name, stand_ins);
    }
}

/* False if no library with such a name is loaded. */
static bool redirect_library(const char *name, const stand_in_t *stand_ins)
{
    for (const struct link_map *library = _r_debug.r_map; library != NULL;
         library = library->l_next) {
        if (strstr(library->l_name, name) != NULL) {
            redirect_table(library, DT_JMPREL, DT_PLTRELSZ, stand_ins);
            redirect_table(library, DT_RELA, DT_RELASZ, stand_ins);
            return true;
        }
    }
    return false;
}

/* To rewrite the plug-ins' own tables of imports leaves UCC, UCX and the sanitizers alone. */
bool heap_watch(void)
{
    has_component = redirect_library("/mca_coll_mv2.so", for_mv2) &&
                    redirect_library("/libmpi.so", for_open_mpi);
    return redirect_library("/libucc_tl_mv2.so", for_mv2) || has_component;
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
