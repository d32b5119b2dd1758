export type { FakeRefund } from "./books";
export { FAULTS, FakeProvider, type Fault, type ProviderOptions } from "./provider";
export { type FaultOptions, type FaultResult, runFaults, type Trial } from "./run-faults";
