const INSIDE = /^\/w\/([^/?#]+)\/*/;

/** Signing in and the API belong to no workspace. */
const OUTSIDE = /^\/(w|sign-in|second-factor|welcome|api)([/?#]|$)/;

/**
 * The address of a page in a workspace: `/actions` in `shop` is `/w/shop/actions`. Anything but a plain path, such as
 * `#top`, another site or an address that has its workspace, comes back as it is.
 */
export function inWorkspace(name: string | undefined, path: string): string {
  if (!name || !/^\/(?!\/)/.test(path) || OUTSIDE.test(path)) return path;
  return `/w/${encodeURIComponent(name)}${path.replace(/^\/(?=[?#]|$)/, "")}`;
}

/** A workspace's name never needs encoding, so it is taken as it is written. */
export const workspaceIn = (address: string): string | undefined => INSIDE.exec(address)?.[1];

export const withoutWorkspace = (address: string): string => address.replace(INSIDE, "/");
