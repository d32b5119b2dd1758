const registry: Map<string, unknown> = ((globalThis as { deedbook?: Map<string, unknown> }).deedbook ??= new Map());

/** One value a process. Next bundles its own copy of each module, so module state would exist twice. */
export function shared<T>(name: string, create: () => T): T {
  if (!registry.has(name)) registry.set(name, create());
  return registry.get(name) as T;
}
