import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a}from"./chunk-CWB6WEPL.js";import"./chunk-OM2FMSFL.js";import"./chunk-FKSIDEFG.js";import"./chunk-VSNDRR4G.js";import"./chunk-SPLPXYLV.js";export{a as connect};
