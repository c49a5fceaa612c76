import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a,b}from"./chunk-U7BE4VKF.js";import"./chunk-SPLPXYLV.js";export{a as SecretLintProfiler,b as secretLintProfiler};
