const ERRNO =
  `E2BIG EACCES EADDRINUSE EADDRNOTAVAIL EAGAIN EAI_AGAIN EBADF EBUSY ECANCELED ECHILD ECONNABORTED ECONNREFUSED
  ECONNRESET EEXIST EFAULT EFBIG EHOSTUNREACH EINTR EINVAL EIO EISDIR ELOOP EMFILE ENAMETOOLONG ENETDOWN ENETUNREACH
  ENFILE ENOBUFS ENODEV ENOENT ENOEXEC ENOMEM ENOSPC ENOSYS ENOTCONN ENOTDIR ENOTEMPTY ENOTFOUND ENOTSUP EPERM EPIPE EPROTO ERANGE EROFS
  ESRCH ETIMEDOUT EXDEV`.split(/\s+/);
const FORMS = [...ERRNO, 'ERR(?:_[A-Z\\d]+)+', 'TS\\d{4,5}', 'CS\\d{4}', 'E\\d{3,5}', 'ORA-\\d{5}'];
const CODE = new RegExp(`(?<![\\p{L}\\d_])(?:${FORMS.join('|')})(?![\\p{L}\\d_])`, 'gu');
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour begins with the escape character
const COLOUR = /\u001b\[[\d;:]*[A-Za-z]/g;

function run(log) {
  return [...new Set(log.replace(COLOUR, '').match(CODE) ?? [])];
}
