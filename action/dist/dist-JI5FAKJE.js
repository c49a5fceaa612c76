import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{l as a}from"./chunk-IDWXXRYK.js";import"./chunk-SPLPXYLV.js";export default a();
