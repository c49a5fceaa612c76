import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a}from"./chunk-KWRT6B6W.js";import"./chunk-OKY2L42R.js";import"./chunk-PPJKGFVL.js";import"./chunk-RAJQDYZQ.js";import"./chunk-AP5BZYPF.js";import"./chunk-SPLPXYLV.js";export{a as readReport};
