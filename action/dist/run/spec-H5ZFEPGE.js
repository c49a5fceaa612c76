import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{c as a}from"./chunk-27ZH2T7A.js";import"./chunk-2FU7BF2G.js";import"./chunk-7OJOH433.js";import"./chunk-Z2IHJOTJ.js";import"./chunk-ZQPD2MZA.js";import"./chunk-VSNDRR4G.js";import"./chunk-PQ7M7EY4.js";export{a as readSpec};
