import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a}from"./chunk-QYPTNPMP.js";import"./chunk-2TIUSX4F.js";import"./chunk-PPJKGFVL.js";import"./chunk-FKSIDEFG.js";import"./chunk-VSNDRR4G.js";import"./chunk-SPLPXYLV.js";export{a as readReport};
