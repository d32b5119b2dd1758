export { applyCatalogue, catalogueVersions } from "./catalogue";
export { pauseTool } from "./pause";
