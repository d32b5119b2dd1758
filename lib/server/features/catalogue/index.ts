export { pauseTool } from "@/lib/server/core/gate/pause";
export { applyCatalogue, catalogueVersions } from "./catalogue";
