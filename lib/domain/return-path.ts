/** Where to go after signing in: the asked-for path if it stays on this site, and otherwise home. */
export function returnPath(asked: string | undefined, origin: string): string {
  const url = URL.parse(asked ?? "/", origin);
  return url?.origin === origin ? url.pathname.replace(/^\/+/, "/") + url.search : "/";
}
