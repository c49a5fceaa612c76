import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{b as j,d as I}from"./chunk-QYZ7YHRN.js";import"./chunk-DVZDKJI3.js";import{b as S}from"./chunk-7BKHJ24F.js";import{f as x}from"./chunk-UJGIFT2L.js";import"./chunk-EFY5ZAH4.js";import"./chunk-SWAQD4GI.js";import"./chunk-WACK5TBC.js";import"./chunk-HB67YNKS.js";import"./chunk-PAYFLH2Z.js";import"./chunk-ONTROZ4H.js";import{b as G}from"./chunk-PDSXYEVQ.js";import"./chunk-DCFYQEQF.js";import{a as q}from"./chunk-RTCPS57B.js";import"./chunk-RPY4NVH4.js";import"./chunk-CZBM5XKT.js";import"./chunk-E3TQP6DG.js";import"./chunk-I22BPOJH.js";import"./chunk-KW4O7BY5.js";import{a as c}from"./chunk-SYY5HKFB.js";import{d as F}from"./chunk-MWCIJJW3.js";import"./chunk-D75D3AZ3.js";import"./chunk-SVONMCYH.js";import{a as W}from"./chunk-LJLW4EQ3.js";import"./chunk-JPR4UR46.js";import"./chunk-ZTSM6VJQ.js";import"./chunk-AMCOZQOZ.js";import"./chunk-HCE7KMR5.js";import"./chunk-EAX24DZL.js";import"./chunk-M2QXDUP3.js";import"./chunk-EFZC5KRQ.js";import"./chunk-RFLHHM6A.js";import{g as l}from"./chunk-PSP3UXS2.js";import"./chunk-PXSORYBL.js";import{b as w}from"./chunk-PDVEQSW7.js";import"./chunk-SH3OQA3N.js";import"./chunk-7PVUA4P5.js";import"./chunk-KRKJT2ZT.js";import{a as R,b as P}from"./chunk-VSNDRR4G.js";import"./chunk-ZGOTJIFY.js";import"./chunk-PQ7M7EY4.js";import{existsSync as V}from"node:fs";import{mkdir as X,readFile as Z,writeFile as ee}from"node:fs/promises";import{dirname as te,join as b}from"node:path";var N=".github/workflows/forgegate.yml",y="YOUR_ORG/forgegate@main";function E(e,t=w){return t.map(s=>`  - role: ${s}
    key: ${e.signer(s).publicKey}
`).join("")}function L(e){return`# Forgegate's policy. Pull requests are judged by the copy on their base branch.
version: 1

# The test command is detected for Node, pytest, Go, Cargo and Maven.
# For any other, name it and the report that it writes:
# test:
#   command: vendor/bin/phpunit --log-junit report.xml
#   report: report.xml

# Public keys. A run's evidence counts only when these have signed it.
keys:
${E(e)}`}function C(e){return`name: Forgegate

on:
  pull_request:
    # With "edited", a pull request that is given another base is judged against that one.
    types: [opened, synchronize, reopened, edited]
  merge_group:

# This job runs the pull request's tests, so it gets a read-only token and no secrets.
permissions:
  contents: read
  issues: read
  pull-requests: read

jobs:
  forgegate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: lts/*
          package-manager-cache: false
      - uses: ${e}
`}var u={check:N,waive:".github/workflows/forgegate-waive.yml",runs:".github/workflows/forgegate-runs.yml"},T=["ANTHROPIC_API_KEY","OPENAI_API_KEY","GEMINI_API_KEY","OPENROUTER_API_KEY"];function o(e){return`\${{ ${e} }}`}function U(e){return`name: Forgegate waivers

# Reruns the check after "/forge waive". It checks nothing out, so none of the pull request's code runs here.
on:
  issue_comment:
    types: [created]

permissions:
  actions: write
  contents: read
  issues: read
  pull-requests: write

jobs:
  waive:
    if: github.event.issue.pull_request && github.event.sender.type == 'User' && startsWith(github.event.comment.body, '/forge waive')
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: ${e}
        with:
          mode: waive
`}function H(e,t){let s=`'${t.replace(/\s/g," ").replaceAll("'","''")}'`,n=["FORGEGATE_SECRET",...T].map(r=>`${r}: ${o(`secrets.${r}`)}`),a=["FORGEGATE_MODEL","FORGEGATE_BUDGET"].map(r=>`${r}: ${o(`vars.${r}`)}`);return`name: Forgegate runs
# Jobs find their place in an issue's queue by the number that ends this name.
run-name: Forgegate on ${o("github.event.issue.number || github.event.pull_request.number")}

on:
  issues:
    types: [labeled, unlabeled, closed]
  issue_comment:
    types: [created]
  pull_request_review:
    types: [submitted]

permissions: {}

# No job checks anything out. The repository's code and the model's run only in the sandbox of the run job.
jobs:
  # Has no secrets. It looks up the sender's access, and answers what needs no run.
  read:
    # The label must be the policy's pipeline.label.
    if: >-
      github.event.sender.type == 'User' && (
        github.event.label.name == ${s} ||
        (github.event.action == 'closed' && contains(github.event.issue.labels.*.name, ${s})) ||
        startsWith(github.event.comment.body, '/forge') ||
        (github.event.review.state == 'changes_requested' && github.event.pull_request.head.repo.full_name == github.repository)
      )
    runs-on: ubuntu-latest
    permissions:
      actions: write
      contents: read
      issues: write
      pull-requests: write
    outputs:
      work: ${o("steps.read.outputs.work")}
      issue: ${o("steps.read.outputs.issue")}
      cancels: ${o("steps.read.outputs.cancels")}
    steps:
      - id: read
        uses: ${e}
        with:
          mode: read

  run:
    needs: read
    if: needs.read.outputs.work != ''
    runs-on: ubuntu-latest
    timeout-minutes: 360
    concurrency:
      group: forgegate-issue-${o("needs.read.outputs.issue")}
      cancel-in-progress: ${o("needs.read.outputs.cancels == 'true'")}
    permissions:
      contents: write
      issues: write
      pull-requests: write
    outputs:
      outcome: ${o("steps.run.outputs.outcome")}
    steps:
      # Set up whatever toolchain your tests need, as in the check's workflow.
      - uses: actions/setup-node@v5
        with:
          node-version: lts/*
          package-manager-cache: false
      - id: run
        uses: ${e}
        with:
          mode: run
          work: ${o("needs.read.outputs.work")}
          # Optional. With it, the pull request's checks start by themselves.
          push-token: ${o("secrets.FORGEGATE_PUSH_TOKEN")}
        env:
${[...n,...a].map(r=>`          ${r}
`).join("")}
  # Tells the issue when the run job could not.
  settle:
    needs: [read, run]
    if: always() && needs.read.outputs.work != '' && needs.run.outputs.outcome == ''
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      issues: write
      pull-requests: write
    steps:
      - uses: ${e}
        with:
          mode: settle
          work: ${o("needs.read.outputs.work")}
          result: ${o("needs.run.result")}
`}var M="Commit these files to your default branch.";function O(e){return/^[\w./:-]+$/.test(e)?e:`'${c(e).replaceAll("'",String.raw`'\''`)}'`}function d(e,t){return`${e}
     ${t}`}function Y(e){let t=e===void 0?"":`FORGEGATE_SECRET="$(cat ${O(e)})" `;return[`${M} Every pull request is then checked.`,d(`To have issues taken to pull requests, run the App, and delete ${u.waive}, whose work it does:`,`${t}forgegate serve
   Or host nothing:
     forgegate init --no-server`)]}function D(e,t){let[s,...n]=T;return[d("Give the workflow the keys' secret:",e===void 0?"printenv FORGEGATE_SECRET | gh secret set FORGEGATE_SECRET":`gh secret set FORGEGATE_SECRET < ${O(e)}`),d(`Give it a model's key (or ${n.join(", ")}):`,`gh secret set ${s}`),d('Turn on "Allow GitHub Actions to create and approve pull requests", under Settings > Actions > General:',"gh api --method PUT 'repos/{owner}/{repo}/actions/permissions/workflow' -F can_approve_pull_request_reviews=true"),M,d("Make the label, and put it on an issue:",`gh label create ${O(t)}`),'On the pull request, press "Approve workflows to run" to start its checks. A token in the secret FORGEGATE_PUSH_TOKEN saves that step.']}async function Pe(e,t){let s=await W.open(t.cwd);try{let n=s.workTree,a=async i=>V(b(n,i))?Z(b(n,i),"utf8"):void 0,r=await a(l),p=q(r),{keyring:m,path:g}=await j(t.env),_=e.personal?await ne(t.env):void 0,h=[r===void 0?await B(n,l,L(m)+J(_)):re(p,m,_)],v=e.action??se(await a(u.check))??y,{label:A}=p.pipeline,$=e.server&&await a(u.runs)===void 0,z=[[u.check,C(v)],$?[u.waive,U(v)]:[u.runs,H(v,A)]],k=[];for(let[i,f]of z){let K=await a(i);h.push(K===void 0?await B(n,i,f):`Kept ${i}.`),(K??f).includes(y)&&k.push(i)}h.push(await oe(s,n,p)),g!==void 0&&h.push(`The keys' secret is in ${g}. Back it up, and never commit it.`);let Q=[k.length>0&&`In ${k.join(" and ")}, replace ${y} with the repository that holds your copy of Forgegate.`,!$&&await a(u.waive)!==void 0&&`Delete ${u.waive}: ${u.runs} does its work.`,...$?Y(g):D(g,A)].filter(i=>i!==!1);return t.out(`${h.join(`
`)}

Next:
${Q.map((i,f)=>`${f+1}. ${i}
`).join("")}`),0}finally{await s.close()}}function se(e){return/^[ -]*uses: *([\w.-]+\/[\w./-]*forgegate[\w./-]*@[\w./-]+)/im.exec(e??"")?.[1]}async function B(e,t,s){return await X(te(b(e,t)),{recursive:!0}),await ee(b(e,t),s,{flag:"wx"}),`Wrote ${t}.`}async function ne(e){return(await I(e)).signer("controller").publicKey}function J(e){return e===void 0?"":`  - role: any
    key: ${e}
`}function re({keys:e},t,s){let n=p=>e.some(({key:m})=>F(m,p)),a=w.filter(p=>!n(t.signer(p).publicKey)),r=E(t,a)+J(s&&!n(s)?s:void 0);return r===""?`Kept ${l}, which lists your keys.`:`Kept ${l}. For your runs to count, add these to it:

keys:
${r}`}async function oe(e,t,s){try{let{plan:n}=await x(await G(e,(await S(e,t)).tree),s);return`Test command: ${c(n.display)}`}catch(n){if(n instanceof R)return c(P(n));throw n}}export{Pe as initCommand};
