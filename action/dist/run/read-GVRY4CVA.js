import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{a}from"./chunk-H23VQ5FG.js";import"./chunk-HCE7KMR5.js";import"./chunk-EAX24DZL.js";import"./chunk-7PVUA4P5.js";import"./chunk-KRKJT2ZT.js";import"./chunk-VSNDRR4G.js";import"./chunk-PQ7M7EY4.js";export{a as readReport};
