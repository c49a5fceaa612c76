import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a,b}from"./chunk-U7BE4VKF.js";import"./chunk-PQ7M7EY4.js";export{a as SecretLintProfiler,b as secretLintProfiler};
