/* What containers do to a process, for a rank that has not called UCC yet. Where the machine does
 * not allow it, the job is skipped. */
#ifndef MV2_TEST_UCC_CONFINE_H
#define MV2_TEST_UCC_CONFINE_H

/* Mounts and System V segments of its own, which it shares with its children only. */
void confine_mounts(void);

/* After that: hides a folder behind an empty one of `size`, such as "64k". */
void confine_folder(const char *path, const char *size);

/* After that too. */
void forbid_system_v_segments(void);

void confine_to_user_namespace(void);
void confine_to_network_namespace(void);

/* It returns in a new process, for which this one waits. */
void confine_to_pid_namespace(void);

/* These two work at any time. */
void forbid_cross_memory_copy(void);
void drop_capabilities(void);

#endif
