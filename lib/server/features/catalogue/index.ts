export { applyCatalogue, catalogueVersions } from "./catalogue";
