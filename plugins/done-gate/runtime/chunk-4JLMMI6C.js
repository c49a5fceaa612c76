import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
var t=".forge/capabilities",s=".forge/lessons";function r(n,e){let i=e.startsWith(`${n}/`)?e.slice(n.length+1):void 0;return i?.includes("/")?void 0:i}export{t as a,s as b,r as c};
