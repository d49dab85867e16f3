"""The system calls that a hand-in may make. Any other fails with an errno, which Python raises."""

import contextlib
import errno
import fcntl
import mmap
import os
import socket
import tempfile
import termios
from functools import cache

CLONE_VFORK, CLONE_THREAD = 0x4000, 0x10000
AS_A_TREE = 2

ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 sendfile ftruncate
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    munmap mremap mprotect madvise brk msync mincore membarrier get_mempolicy
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigtimedwait rt_sigsuspend sigaltstack restart_syscall
    alarm setitimer getitimer pause nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    recvfrom sendto getsockname getpeername
    getpid gettid getppid getuid geteuid getgid getegid getgroups getrlimit getrusage times
    uname sysinfo getrandom
"""
# These get a telling error. Unknown calls get ENOSYS, on which the C library falls back to older ones:
# from clone3, whose flags a filter cannot see, to clone.
FORBIDDEN = """
    socket connect bind fork vfork execve execveat kill tkill tgkill ptrace setsid setpgid umask
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat truncate
    link linkat symlink symlinkat mknod mknodat
"""
# Nothing in the scratch folder is kept, so there is nothing to wait for.
IGNORED = "fsync fdatasync"


@cache
def build_filter() -> bytes:
    """The compiled filter, which each child installs."""
    import pyseccomp
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

    rules = pyseccomp.SyscallFilter(ERRNO(errno.ENOSYS))
    # As it installs a filter, the kernel runs it for every system call. A tree is far quicker to run than a list.
    with contextlib.suppress(OSError):  # libseccomp before 2.5.
        rules.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, AS_A_TREE)
    refuse = ERRNO(errno.EPERM)
    for names, action in ((ALLOWED, ALLOW), (FORBIDDEN, refuse), (IGNORED, ERRNO(0))):
        for name in names.split():
            rules.add_rule(action, name)

    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, CLONE_THREAD | CLONE_VFORK, CLONE_THREAD))
    rules.add_rule(refuse, "clone", Arg(0, MASKED_EQ, CLONE_THREAD, 0))
    # Shared anonymous memory stays in use after most of it is unmapped, so no limit would count it.
    for flag in (mmap.MAP_SHARED, mmap.MAP_ANONYMOUS):
        rules.add_rule(ALLOW, "mmap", Arg(3, MASKED_EQ, flag, 0))
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    # asyncio needs a pair. A datagram one could send to any address.
    rules.add_rule(
        ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM)
    )
    # Not F_SETOWN, leases or locks, which reach other processes.
    for command in (
        fcntl.F_DUPFD,
        fcntl.F_DUPFD_CLOEXEC,
        fcntl.F_GETFD,
        fcntl.F_SETFD,
        fcntl.F_GETFL,
        fcntl.F_SETFL,
    ):
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    for request in (termios.TCGETS, termios.TIOCGWINSZ, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX):
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, request))
    # Below Landlock's third version, O_TRUNC without write access empties a readable file.
    for name, flags in (("open", 1), ("openat", 2)):
        rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))

    with tempfile.TemporaryFile() as exported:
        rules.export_bpf(exported)
        exported.seek(0)
        return exported.read()
