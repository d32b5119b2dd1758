export { applyCatalogue, catalogueVersions } from "./catalogue";
export { isPaused, pauseTool } from "./pause";
