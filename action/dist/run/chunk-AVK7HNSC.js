import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{constants as l}from"node:fs";import{open as f}from"node:fs/promises";var c=32e3,i="run_tests",r="use_capability";function a(t){return["done","no-change-needed","needs-input","blocked",...t==="implementer"?["dispute"]:[]]}function R(t){let n=a(t).join("|");return{submit:`#!/bin/sh
usage() { echo "Usage: submit ${n} 'SUMMARY'" >&2; exit 2; }
case $1 in ${n}) ;; *) usage ;; esac
status=$1; shift
case $* in *[![:space:]]*) ;; *) usage ;; esac
printf '%s\\n%s\\n' "$status" "$*" >"$FORGEGATE_REPORT" && echo 'Submitted. End your turn now.'
`,[i]:`#!/bin/sh
echo ${i} >"$FORGEGATE_REPORT" && echo 'End your turn now. The results will be the next message.'
`,[r]:`#!/bin/sh
printf '%s\\n%s\\n' ${r} "$*" >"$FORGEGATE_REPORT" && echo 'End your turn now. The result will be the next message.'
`}}function y(t,n){let e=n.find(({name:s})=>s===r)?.description;return`## Your tools

Where these instructions name \`run_command\` or a file tool, use your own shell and file tools. There is no git history.
Two more are shell commands on your PATH. Run one, then end your turn:

- \`submit STATUS 'SUMMARY'\`, where STATUS is one of: ${a(t).join(", ")}. Your work does not count until
  you have run it.${t==="implementer"?" Use `dispute` for a test that is wrong: name it, and quote it beside the spec.":""}
- \`${i}\` has the controller run the tests exactly as it will when you submit. The results are your next
  message. For a quick look, run the project's tests in your own shell instead.
${e===void 0?"":`
A third works the same way: \`${r} '{"intent": "NAME", "payload": JSON}'\`. ${e}
`}`}async function g(t,n){let e=await f(t,l.O_RDONLY|l.O_NOFOLLOW|l.O_NONBLOCK).catch(s=>s.code==="ENOENT"?void 0:"unreadable");if(e===void 0)return;let o={status:"malformed",fix:"The report must be a plain file."};if(e==="unreadable")return o;try{if(!(await e.stat()).isFile())return o;let{buffer:s,bytesRead:u}=await e.read(Buffer.alloc(c),0,c,0);return m(s.toString("utf8",0,u),n)}finally{await e.close()}}function m(t,n){let[e="",...o]=t.replaceAll("\0","").trim().split(`
`);if(e.trim()===i)return{status:i};if(e.trim()===r)return{status:r,input:o.join(`
`)};let s=a(n).find(d=>d===e.trim()),u=o.join(`
`).trim();return s!==void 0&&u!==""?{status:s,summary:u}:{status:"malformed",fix:`The report's first line must be one of ${a(n).join(", ")}, and a summary must follow.`}}export{i as a,r as b,R as c,y as d,g as e};
