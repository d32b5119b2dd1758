const scope = globalThis as { deedbook?: Map<string, unknown> };
scope.deedbook ??= new Map();
const registry: Map<string, unknown> = scope.deedbook;

/** One value a process. Next bundles its own copy of each module, so module state would exist twice. */
export function shared<T>(name: string, create: () => T): T {
  if (!registry.has(name)) registry.set(name, create());
  return registry.get(name) as T;
}
