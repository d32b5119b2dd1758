export { begin, check, finish, propose, receipt } from "./agent";
export { decide, reopen, resolve, withdraw } from "./people";
export { getAction } from "./watch";
