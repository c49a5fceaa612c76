import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
function t(n){return String(n).replace(/\B(?=(\d{3})+$)/g,",")}function i(n,r,e=`${r}s`){return`${t(n)} ${n===1?r:e}`}function o(n,r=5){let e=n.slice(0,r).join(", ");return n.length>r?`${e} and ${n.length-r} more`:e}function s(n){return n.slice(0,7)}function g(n,r){let e=[...n.slice(0,2*r+2)];return e.length>r?`${e.slice(0,r-1).join("")}\u2026`:n}function u(n){return n.replace(/\s+/g," ").trim()}function c(n,r=25){return n.trimEnd().split(`
`).slice(-r).join(`
`).slice(-4e3)}function l(n){return n.map((r,e)=>typeof r=="number"?`[${r}]`:`${e?".":""}${String(r)}`).join("")}export{t as a,i as b,o as c,s as d,g as e,u as f,c as g,l as h};
