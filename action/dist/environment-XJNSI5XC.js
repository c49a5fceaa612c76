import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{c as Q,d as X,e as j,g as A,w as L,x as ee,y as V,z as te}from"./chunk-T3XAUGIK.js";import{f as y,l as F,m as H,n as C,o as k,r as J,u as I}from"./chunk-5IDJPWYX.js";import{a as $,b as W}from"./chunk-AP5BZYPF.js";import"./chunk-SPLPXYLV.js";import{createHash as Re}from"node:crypto";import{existsSync as qe,mkdtempSync as K,writeFileSync as D}from"node:fs";import{dirname as De,join as m}from"node:path";import{posix as ae}from"node:path";function ye(e,r){let t=e.slice(0,r).split(/\r?\n/);return[t.length,t.pop().length+1]}function be(e,r,t){let i=e.split(/\r?\n/),o="",s=(Math.log10(r+1)|0)+1;for(let n=r-1;n<=r+1;n++){let a=i[n-1];a&&(o+=n.toString().padEnd(s," "),o+=":  ",o+=a,o+=`
`,n===r&&(o+=" ".repeat(s+t+2),o+=`^
`))}return o}var f=class e extends Error{line;column;codeblock;constructor(r,t){let[i,o]=ye(t.toml,t.ptr),s=be(t.toml,i,o);super(`Invalid TOML document: ${r}

${s}`,t),this.line=i,this.column=o,this.codeblock=s}static x(r,t,i){throw new e(r,{toml:t.s,ptr:i??t.p})}};function z(e){let r=e.p,t=e.s.charCodeAt(e.p++),i=t,o=t===39,s=t===e.s.charCodeAt(e.p)&&t===e.s.charCodeAt(e.p+1);s&&((t=e.s.charCodeAt(e.p+=2))===10?e.p++:t===13&&e.s.charCodeAt(e.p+1)===10&&(e.p+=2));let n="",a=e.p,l=0;for(;e.p<e.s.length;e.p++)if(t=e.s.charCodeAt(e.p),s&&(t===10||t===13&&e.s.charCodeAt(e.p+1)===10))l=l&&3;else if(t<32&&t!==9||t===127)f.x("control characters are not allowed in strings",e);else if((!l||l===3)&&t===i&&(!s||e.s.charCodeAt(e.p+1)===i&&e.s.charCodeAt(e.p+2)===i)){if(s&&(e.s.charCodeAt(e.p+3)===i&&e.p++,e.s.charCodeAt(e.p+3)===i&&e.p++),!l){let p=e.s.slice(a,e.p);n=n?n+p:p}return e.p+=s?3:1,n}else if(!l)!o&&t===92&&(n+=e.s.slice(a,a=e.p),l=1);else if(l===1)if(t===120||t===117||t===85){let p=e.p++-1,u=0,c=t===120?2:t===117?4:8;for(let h=0;h<c;h++,e.p++){let d=e.s.charCodeAt(e.p),v=d>=48&&d<=57?d-48:d>=65&&d<=70?d-65+10:d>=97&&d<=102?d-97+10:-1;v<0&&f.x("invalid non-hex character in unicode escape",e),u=u<<4|v}(u<0||u>1114111||u>=55296&&u<=57343)&&f.x("invalid unicode escape",e,p),n+=String.fromCodePoint(u),a=e.p--,l=0}else s&&(t===32||t===9)?l=2:(t===98?n+="\b":t===116?n+="	":t===110?n+=`
`:t===102?n+="\f":t===114?n+="\r":t===101?n+="\x1B":t===34?n+='"':t===92?n+="\\":f.x("unrecognised escape sequence",e),a=e.p+1,l=0);else t!==32&&t!==9&&(l===2&&f.x("invalid escape: only line-ending whitespace may be escaped",e,a),l=!o&&t===92?1:0,a=e.p);f.x("unfinished string",e,r)}var we=/^(\d{4}-\d{2}-\d{2})?[Tt ]?(?:(\d{2}):\d{2}(?::\d{2}(?:\.\d+)?)?)?(Z|z|[-+]\d{2}:\d{2})?$/i,P=class e extends Date{#t=!1;#r=!1;#e=null;constructor(r,t,i){let o=!0,s=!0,n="Z",a;if(typeof r=="string")if(t)e:{if(t<3){if(+r.slice(11,13)>23){r="";break e}t===2?(n=null,r+="Z"):(a=r.charCodeAt(r.length-1))!==90&&a!==122&&(n=r.slice(r.length-6)),i&&(r=r.slice(0,10)+"T"+r.slice(11))}else t===4&&(r=+r.slice(0,2)>23?"":`0000-01-01T${r}Z`);o=t!==4,s=t!==3}else{let l=r.match(we);l?(l[1]||(o=!1,r=`0000-01-01T${r}`),s=!!l[2],s&&r[10]===" "&&(r=r.replace(" ","T")),l[2]&&+l[2]>23?r="":(n=l[3]||null,!n&&s&&(r+="Z"))):r=""}super(r),isNaN(this.getTime())||(this.#t=o,this.#r=s,this.#e=n)}isDateTime(){return this.#t&&this.#r}isLocal(){return!this.#t||!this.#r||!this.#e}isDate(){return this.#t&&!this.#r}isTime(){return this.#r&&!this.#t}isValid(){return this.#t||this.#r}toISOString(){let r=super.toISOString();if(this.isDate())return r.slice(0,10);if(this.isTime())return r.slice(11,23);if(this.#e===null)return r.slice(0,-1);if(this.#e==="Z"||this.#e==="z")return r;let t=+this.#e.slice(1,3)*60+ +this.#e.slice(4,6);return t=this.#e[0]==="-"?t:-t,new Date(this.getTime()-t*6e4).toISOString().slice(0,-1)+this.#e}static wrapAsOffsetDateTime(r,t="Z"){let i=new e(r);return i.#e=t,i}static wrapAsLocalDateTime(r){let t=new e(r);return t.#e=null,t}static wrapAsLocalDate(r){let t=new e(r);return t.#r=!1,t.#e=null,t}static wrapAsLocalTime(r){let t=new e(r);return t.#t=!1,t.#e=null,t}};function g(e,r=10){return r===16?e>47&&e<58||e>64&&e<71||e>96&&e<103:e>47&&e<48+r}function B(e,r){return e===32||e===9||e===10||e===13||r&&(e===r||e===44)||e===35}function N(e,r){let t=e.p,i=e.s.charCodeAt(e.p);if(i===91||i===123){e.d--||f.x("document contains excessively nested structures. aborting.",e);let o=i===91?ie(e):ne(e);return e.d++,o}return i===34||i===39?z(e):i===116?((e.s.charCodeAt(++e.p)!==114||e.s.charCodeAt(++e.p)!==117||e.s.charCodeAt(++e.p)!==101)&&f.x("invalid value",e,t),e.p++,!0):i===102?((e.s.charCodeAt(++e.p)!==97||e.s.charCodeAt(++e.p)!==108||e.s.charCodeAt(++e.p)!==115||e.s.charCodeAt(++e.p)!==101)&&f.x("invalid value",e,t),e.p++,!1):i===43||i===45?R(e,e.p,e.s.charCodeAt(++e.p),44-i,r):e.s.charCodeAt(e.p+4)===45&&e.s.charCodeAt(e.p+7)===45?ke(e,i,r):e.s.charCodeAt(e.p+2)===58?ve(e,i,r):R(e,e.p,i,0,r)}function R(e,r,t,i,o){let s=t,n=0,a=!1;if(s===105)return(e.s.charCodeAt(++e.p)!==110||e.s.charCodeAt(++e.p)!==102)&&f.x("invalid value",e,r),e.p++,(i||1)/0;if(s===110)return(e.s.charCodeAt(++e.p)!==97||e.s.charCodeAt(++e.p)!==110)&&f.x("invalid value",e,r),e.p++,NaN;if(s===48){if(++e.p>=e.s.length||B(s=e.s.charCodeAt(e.p),o))return e.bi===!0?0n:0;if(!i){if(s===120)return U(e,r,16,o);if(s===98)return U(e,r,2,o);if(s===111)return U(e,r,8,o)}s===46?n=2:s===101||s===69?n=4:f.x("illegal leading zero",e,r)}else g(s)||f.x("invalid value",e,r);for(;++e.p<e.s.length&&(s=e.s.charCodeAt(e.p),!B(s,o));)n||(n=1),s===95?(n&1||f.x("illegal underscore",e),n+=11,a=!0):n===1&&s===46?n=2:(n===1||n===3)&&(s===101||s===69)?n=4:n===4&&(s===43||s===45)?n=6:g(s)?n>9?n-=11:n&1||n++:f.x("illegal character in numeric literal",e);if(!n){let p=(t-48)*(i||1);return e.bi===!0?BigInt(p):p}n&1||f.x("unfinished numeric value",e,r);let l=e.s.slice(r,e.p);return a&&(l=l.replaceAll("_","")),n>1?parseFloat(l):re(e,l,10,r)}function U(e,r,t,i){let o,s=1;for(;++e.p<e.s.length&&(o=e.s.charCodeAt(e.p),!B(o,i));)o===95?(s&1&&f.x("illegal underscore",e),s=3):g(o,t)?s&1&&s--:f.x("illegal character in numeric literal",e);s&1&&f.x("unfinished numeric value",e);let n=e.s.slice(r+2,e.p);return s&&(n=n.replaceAll("_","")),re(e,n,t,r)}function re(e,r,t,i){if(e.bi!==!0)e:{let o=parseInt(r,t);if(!Number.isSafeInteger(o)){if(e.bi)break e;f.x("integer value cannot be represented losslessly",e,i)}return o}return BigInt(t===10?r:(t===2?"0b":t===8?"0o":"0x")+r)}function ke(e,r,t){let i=e.p++,o;if(!g(r)||!g(e.s.charCodeAt(e.p++))||!g(e.s.charCodeAt(e.p++))||!g(e.s.charCodeAt(e.p++)))return R(e,e.p=i,r,0,t);if(e.p+=5,g(e.s.charCodeAt(e.p++))||f.x("invalid date-time: date part is malformed",e,i),e.p>=e.s.length||((r=e.s.charCodeAt(e.p))!==32||(o=!0,!g(e.s.charCodeAt(e.p+1))))&&r!==84&&r!==116){let n=e.s.slice(i,e.p);return O(e,n,3,!1,i)}if(e.s.charCodeAt(e.p+=3)!==58&&f.x("invalid date-time: time part is malformed",e,i),e.s.charCodeAt(e.p+=3)===58&&(e.p+=3),e.s.charCodeAt(e.p)===46)for(;g(e.s.charCodeAt(++e.p)););if(r=e.s.charCodeAt(e.p)){if(r===90||r===122){let n=e.s.slice(i,++e.p);return O(e,n,1,o,i,"[+00:00]")}if(r===43||r===45){let n=e.s.slice(i,e.p+=6);return O(e,n,1,o,i,!e.ld&&"["+e.s.slice(e.p-6,e.p)+"]")}}let s=e.s.slice(i,e.p);return O(e,s,2,o,i)}function ve(e,r,t){let i=e.p;if(!g(r)||!g(e.s.charCodeAt(++e.p)))return R(e,--e.p,r,0,t);if(e.s.charCodeAt(e.p+=4)===58&&(e.p+=3),e.s.charCodeAt(e.p)===46)for(;g(e.s.charCodeAt(++e.p)););let o=e.s.slice(i,e.p);return O(e,o,4,!1,i)}function O(e,r,t,i,o,s){if(e.ld){let n=new P(r,t,i);return n.isValid()||f.x("invalid date",e,o),n}try{switch(s&&(r+=s),t){case 1:return Temporal.ZonedDateTime.from(r);case 2:return Temporal.PlainDateTime.from(r);case 3:return Temporal.PlainDate.from(r);case 4:return Temporal.PlainTime.from(r)}}catch(n){f.x(n instanceof Error?n.message:""+n,e,o)}}function Te(e){for(;e.p<e.s.length;e.p++){let r=e.s.charCodeAt(e.p);if(r===10)break;if(r===13&&e.s.charCodeAt(e.p+1)===10){e.p++;break}(r<32&&r!==9||r===127)&&f.x("control characters are not allowed in comments",e)}}function w(e,r,t){let i;for(;e.p<e.s.length;){for(;e.p<e.s.length&&((i=e.s.charCodeAt(e.p))===32||i===9||!r&&(i===10||i===13&&e.s.charCodeAt(e.p+1)===10));)e.p++;if(t||i!==35)break;Te(e)}}function q(e,r=61){let t,i=0,o=[],s,n=e.s.charCodeAt(t=e.p);do{if(n===r)return i||f.x("unexpected end of key",e),i===1&&o.push(e.s.slice(s,e.p)),e.p++,o;n===46?(i||f.x("illegal empty bare key",e),i===1&&o.push(e.s.slice(s,e.p)),i=0):!i&&(n===34||n===39)?(n===e.s.charCodeAt(e.p+1)&&n===e.s.charCodeAt(e.p+2)&&f.x("illegal quoted key: multiline strings are not allowed",e),o.push(z(e)),i=2,e.p--):n===32||n===9?i===1&&(o.push(e.s.slice(s,e.p)),i=2):i===2||n<48&&n!==45||n>57&&n<65||n>90&&n<97&&n!==95||n>122?f.x("illegal character in key",e):i||(i=1,s=e.p)}while(n=e.s.charCodeAt(++e.p));f.x("incomplete key-value: cannot find end of key",e,t)}function ne(e){let r=e.p++,t=Object.create(null),i=new Set,o;for(;e.p<e.s.length;){if(w(e),(o=e.s.charCodeAt(e.p))===125)return e.p++,t;let s,n=t,a=!1,l=e.p,p=q(e);for(let c=0;c<p.length;c++){c&&(n=a?n[s]:n[s]=Object.create(null)),s=p[c],(a=Object.hasOwn(n,s))&&(typeof n[s]!="object"||i.has(n[s]))&&f.x("trying to redefine an already defined value",e,l);let h=s==="__proto__";if(e.uk&&(h||s==="constructor")){n=e.uk!==1&&f.x("document contains an unsafe property",e,l);break}!a&&h&&Object.defineProperty(n,s,{enumerable:!0,configurable:!0,writable:!0})}a&&f.x("trying to redefine an already defined value",e,l),w(e,!0,!0);let u=N(e,125);if(n&&typeof(n[s]=u)=="object"&&i.add(u),w(e),(o=e.s.charCodeAt(e.p++))===125)return t;o!==44&&f.x("expected comma or end of structure",e,e.p-1)}f.x("unfinished table",e,r)}function ie(e){let r=e.p++,t=[],i;for(;e.p<e.s.length;){if(w(e),(i=e.s.charCodeAt(e.p))===93)return e.p++,t;if(t.push(N(e,93)),w(e),(i=e.s.charCodeAt(e.p++))===93)return t;i!==44&&f.x("expected comma or end of structure",e,e.p-1)}f.x("unfinished array",e,r)}function se(e,r,t,i,o){let s=t,n=i,a,l=!1,p;for(let u=0;u<r.length;u++){if(u){if(s=l?s[a]:s[a]=Object.create(null),n=(p=n[a]).c,o===0&&(p.t===1||p.t===2))return null;if(p.t===2){let c=s.length-1;s=s[c],n=n[c].c}}if(a=r[u],(l=Object.hasOwn(s,a))&&n[a]?.t===0&&n[a]?.d)return null;if(!l){let c=a==="__proto__";if(e.uk&&(c||a==="constructor"))return!1;c&&(Object.defineProperty(s,a,{enumerable:!0,configurable:!0,writable:!0}),Object.defineProperty(n,a,{enumerable:!0,configurable:!0,writable:!0})),n[a]={t:u<r.length-1&&o===2?3:o,d:!1,i:0,c:Object.create(null)}}}if(p=n[a],p.t!==o&&!(o===1&&p.t===3)||(o===2&&(p.d||(p.d=!0,s[a]=[]),s[a].push(s=Object.create(null)),p.c[p.i++]=p={t:1,d:!1,i:0,c:Object.create(null)}),p.d))return null;if(p.d=!0,o===1)s=l?s[a]:s[a]=Object.create(null);else if(o===0&&l)return null;return[a,s,p.c]}function oe(e,r,t){(r===null||e.uk===2)&&f.x(r===null?"trying to redefine an already defined table or value":"document contains an unsafe property",e,t)}function Z(e,r={}){let t={s:e,p:0,d:r.maxDepth??1e3,bi:r.integersAsBigInt??!1,ld:r.useLegacyDate??!0,uk:r.unsafeKeyBehaviour==="throw"?2:r.unsafeKeyBehaviour==="drop"?1:0},i=Object.create(null),o=Object.create(null),s,n=!1,a=i,l=o;for(e.charCodeAt(0)===65279&&t.p++,w(t);t.p<e.length;){if(e.charCodeAt(t.p)===91){let p=e.charCodeAt(++t.p)===91;s=t.p+=+p,n=!1;let u=q(t,93);p&&(e.charCodeAt(t.p)!==93&&f.x("expected end of table array declaration",t),t.p++);let c=se(t,u,i,o,p?2:1);c?(l=c[2],a=c[1]):(oe(t,c,s),n=!0)}else{s=t.p;let p=q(t),u=se(t,p,a,l,0);!u&&!n&&oe(t,u,s),w(t,!0,!0);let c=N(t,void 0);u&&!n&&(u[1][u[0]]=c)}w(t,!0),t.p<e.length&&(s=e.charCodeAt(t.p))!==10&&(s!==13||e.charCodeAt(t.p+1)!==10)&&f.x("each key-value declaration must be followed by an end-of-line",t),w(t)}return i}var dt=!!"".isWellFormed;var E=I(y(),H()).catch({}),T=e=>e.optional().catch(void 0),Ae=J([y(),k({"include-group":y()})]),_e=k({"build-system":T(E),project:T(k({dependencies:C(y()).catch([]),"optional-dependencies":I(y(),C(y())).catch({})})),"dependency-groups":I(y(),C(Ae)).catch({}),tool:T(k({uv:T(k({package:T(F()),"dev-dependencies":C(y()).catch([])})),poetry:T(k({"package-mode":T(F()),dependencies:E,"dev-dependencies":E,group:I(y(),k({dependencies:E})).catch({})}))}))}),Ce=k({package:C(k({name:y(),version:y().optional(),source:T(E)})).catch([])}),Y="(tests?|testing|dev|develop|development)",Ee=new RegExp(`^(requirements([-_./]${Y}|/(base|common))?|${Y}[-_./]requirements)\\.txt$`),Se=/version[-_]file|write_to|ext[-_]modules|cythonize|maturin|mesonpy|scikit[-_]build|setuptools[-_]rust|hatch\.build\..*hooks/;async function le(e){let[r="",t="",i=""]=await Promise.all(["pyproject.toml","setup.py","setup.cfg"].map(b=>e.read(b))),o=_e.parse(fe(r,"pyproject.toml")),{project:s,tool:n}=o,a=await Oe(e),u=(o["build-system"]!==void 0&&(s??n?.poetry??i)!==""||t!==""||s!==void 0&&e.paths.some($e))&&n?.uv?.package!==!1&&n?.poetry?.["package-mode"]!==!1,c=s?.["optional-dependencies"]??{},h=G([...Object.keys(c),...Ie(`${t}
${i}`)]),d=[...s?.dependencies??[],...h.flatMap(b=>c[b]??[])],v=[...u?[]:d,...je(o,u),"pytest"],_=e.paths.filter(b=>Ee.test(b)),S=await Promise.all(_.map(b=>pe(b,e,[]))),x=[...u?[h.length>0?`.[${h.join(",")}]`:"."]:[],...a.folders];return{arguments:[..._.flatMap(b=>["-r",b]),...x.flatMap(b=>["-e",b]),...new Set(v)],requirements:[...d,...v,...S.flat()],pins:_.length>0?[]:a.pins,installable:u,extras:h,builds:u&&Se.test(`${r}${t}${i}`)}}function $e(e){return/^src\/[^/]+\/__init__\.py$/.test(e)}function fe(e,r){try{return Z(e.replace(/^\uFEFF/,""))}catch(t){throw new $(`${r} cannot be read: ${W(t)}`,"Make it valid TOML.")}}function G(e){let r=e.filter(t=>/^test(s|ing)?$/.test(t));return[...new Set(r.length>0?r:e.filter(t=>/^dev(elop(ment)?)?$/.test(t)))]}function Ie(e){return[...e.split(/extras_require/i).slice(1).join("").matchAll(new RegExp(`\\b${Y}["']?\\]?\\s*[:=]`,"g"))].map(([,t=""])=>t)}function je({"dependency-groups":e,tool:r},t){let i=(n,a)=>(a.includes(n)?[]:e[n]??[]).flatMap(l=>typeof l=="string"?l:i(l["include-group"],[...a,n])),o=r?.poetry,s=[t?{}:o?.dependencies,o?.["dev-dependencies"],...G(Object.keys(o?.group??{})).map(n=>o?.group[n]?.dependencies)];return[...G(Object.keys(e)).flatMap(n=>i(n,[])),...r?.uv?.["dev-dependencies"]??[],...s.flatMap(n=>Object.entries(n??{}).flatMap(Pe))]}function Pe([e,r]){let{path:t,git:i,url:o,extras:s,optional:n}=E.parse(r);return e==="python"||n===!0?[]:typeof t=="string"?[`./${t}`]:typeof i=="string"?[`${e} @ git+${i}`]:typeof o=="string"?[`${e} @ ${o}`]:[Array.isArray(s)?`${e}[${s.join(",")}]`:e]}async function Oe(e){let r=["uv.lock","poetry.lock"].find(o=>e.paths.includes(o));if(r===void 0)return{pins:[],folders:[]};let t=Ce.parse(fe(await e.read(r)??"",r)).package;return{pins:t.filter(({name:o})=>t.filter(s=>s.name===o).length===1).filter(({version:o,source:s})=>o!==void 0&&(s===void 0||"registry"in s)).map(({name:o,version:s})=>`${o}==${s}`),folders:t.map(({source:o})=>o?.editable??o?.directory).flatMap(o=>typeof o=="string"&&o!=="."?[`./${o}`]:[])}}async function pe(e,r,t){if(t.includes(e))return[];let i=await r.read(e)??e,o=[];for(let s of i.replace(/\\\r?\n/g," ").split(`
`)){let n=s.replace(/(^|\s)#.*|\s--hash[= ]\S+/gs,"").trim(),a=/^(?:-r|--requirement)[\s=]*(\S+)/.exec(n)?.[1];a!==void 0?o.push(...await pe(ae.join(ae.dirname(e),a),r,[...t,e])):/^(-e|--editable|[^-])/.test(n)&&!/^(-e\s*)?\.\/?$/.test(n)&&o.push(n)}return o}var Ne=`import importlib.machinery, importlib.util, os, site, sys

# The other environment may lie in the user's working tree.
sys.dont_write_bytecode = True


def inside(folder, path):
    return (path + os.sep).startswith(folder + os.sep)


def moved(path):
    real = os.path.realpath(path)
    foreign = inside(ORIGIN, real) and not any(inside(folder, real) for folder in KEPT)
    return COPY + real[len(ORIGIN):] if foreign and os.path.isabs(path) else path


class Redirected:
    """An import hook of an editable install, which knows its modules by absolute path."""

    def __init__(self, finder):
        self.finder = finder

    def __getattr__(self, name):
        return getattr(self.finder, name)

    def find_spec(self, name, path=None, target=None):
        spec = self.finder.find_spec(name, path, target)
        if spec is None or not spec.origin or moved(spec.origin) == spec.origin:
            return spec
        here = moved(spec.origin)
        return importlib.util.spec_from_file_location(name, here) if os.path.exists(here) else None


standard = list(sys.meta_path)
sys.path.extend(SOURCES)
for folder in SITES:
    site.addsitedir(folder)
    # Python passes over a listed folder that is gone, as an earlier copy's is.
    for name in sorted(name for name in os.listdir(folder) if name.endswith(".pth") and name[0] != "."):
        with open(os.path.join(folder, name), errors="replace") as file:
            lines = [line.rstrip() for line in file if line.startswith(os.sep)]
        sys.path.extend(line for line in lines if moved(line) != line and line not in sys.path)
sys.path[:] = map(moved, sys.path)
sys.meta_path[:] = [f if f in standard or not hasattr(f, "find_spec") else Redirected(f) for f in sys.meta_path]
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        mapping, namespaces = getattr(module, "MAPPING", {}), getattr(module, "NAMESPACES", {})
        mapping.update({key: moved(path) for key, path in mapping.items()})
        namespaces.update({key: list(map(moved, paths)) for key, paths in namespaces.items()})
    elif isinstance(getattr(module, "__dict__", {}).get("__path__"), list):
        module.__path__[:] = map(moved, module.__path__)
`;var ue=`import glob, json, os, re, shlex, site, sys, sysconfig, venv
from importlib import metadata
from urllib.parse import unquote, urlparse

with open(sys.argv[1], encoding="utf-8") as file:
    request = json.load(file)
origin, copy, overlay = (os.path.realpath(request[key]) for key in ("origin", "copy", "overlay"))
project = os.path.normpath(os.path.join(origin, request["root"]))
sites = site.getsitepackages() + ([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])
sites = [path for path in sys.path if path in sites]
key = lambda name: re.sub(r"[-_.]+", "-", name or "").lower()
installed = {key(found.metadata["Name"]): found for found in reversed(list(metadata.distributions(path=sites)))}


def refuse(reason):
    print(reason)
    sys.exit(3)


def source_of(distribution):
    link = json.loads(distribution.read_text("direct_url.json") or "{}")
    if "dir_info" not in link:
        return None, False
    return os.path.realpath(unquote(urlparse(link["url"]).path)), link["dir_info"].get("editable", False)


def require(line, extras, seen):
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        wanted = Requirement(line)
    except InvalidRequirement:
        refuse("it cannot be checked for " + line)
    if line in seen or wanted.marker and not any(wanted.marker.evaluate({"extra": e}) for e in ["", *extras]):
        return
    seen.add(line)
    found = installed.get(key(wanted.name))
    if found is None or not wanted.specifier.contains(found.version, prereleases=True):
        refuse("it lacks " + wanted.name + str(wanted.specifier))
    if source_of(found)[0] and not (source_of(found)[0] + os.sep).startswith(origin + os.sep):
        refuse("its " + wanted.name + " comes from another folder")
    for inner in (found.requires or []) if wanted.extras else []:
        require(inner, wanted.extras, seen)


def check(needs):
    if "pytest" not in installed:
        refuse("it lacks pytest")
    own = None
    for name, found in installed.items():
        source, editable = source_of(found)
        if source and not editable and (source + os.sep).startswith(origin + os.sep):
            refuse("it holds a copy of " + name + ", not an editable install")
        if source == project:
            own = found
    if needs["installable"] and own is None:
        refuse("it has no editable install of this project")
    for line in needs["requirements"] + (own and own.requires or []):
        require(line, needs["extras"], set())
    for name, version in (pin.split("==") for pin in needs["pins"]):
        if key(name) in installed and installed[key(name)].version != version:
            refuse("its " + name + " is not the locked " + version)


if request.get("needs"):
    check(request["needs"])

venv.EnvBuilder(clear=True, symlinks=True).create(overlay)
sources = os.path.normpath(os.path.join(copy, request["root"], "src"))
settings = {
    "ORIGIN": origin,
    "COPY": copy,
    "SITES": sites,
    "KEPT": [copy, overlay] + [os.path.realpath(path) for path in sites + [sysconfig.get_path("stdlib")]],
    "SOURCES": [] if os.path.exists(os.path.join(sources, "__init__.py")) else glob.glob(glob.escape(sources)),
}
packages = glob.glob(os.path.join(glob.escape(overlay), "lib", "*", "site-packages"))[0]
with open(os.path.join(packages, "forgegate_overlay.py"), "w", encoding="utf-8") as file:
    file.write("".join("%s = %r\\n" % pair for pair in settings.items()) + ${JSON.stringify(Ne)})
with open(os.path.join(packages, "forgegate_overlay.pth"), "w") as file:
    file.write("import forgegate_overlay\\n")

# The environment's own scripts would start its Python, and so load the other copy.
scripts = os.path.join(overlay, "bin")
for found in installed.values():
    for entry in found.entry_points:
        path = os.path.join(scripts, os.path.basename(entry.name))
        if entry.group == "console_scripts" and not os.path.lexists(path):
            with open(path, "w", encoding="utf-8") as file:
                file.write("#!/bin/sh\\n'''exec' \\"\${0%/*}/python\\" \\"$0\\" \\"$@\\"\\n' '''\\n")
                file.write("import sys\\nfrom importlib.metadata import EntryPoint\\n")
                file.write("sys.exit(EntryPoint(%r, %r, '').load()())\\n" % (entry.name, entry.value))
            os.chmod(path, 0o755)
for program in glob.glob(os.path.join(glob.escape(sys.prefix), "bin", "*")) if sys.prefix != sys.base_prefix else []:
    path = os.path.join(scripts, os.path.basename(program))
    if not os.path.lexists(path):
        with open(path, "w", encoding="utf-8") as file:
            file.write('#!/bin/sh\\nexec %s "$@"\\n' % shlex.quote(program))
        os.chmod(path, 0o755)
`;var ce='"${VIRTUAL_ENV:+$VIRTUAL_ENV/bin/}python3"',Me=["pyproject.toml","setup.py","setup.cfg"],xe=/(^|\/)(pyproject\.toml|setup\.(py|cfg)|(uv|poetry)\.lock)$|(requirements|constraints).*\.(txt|in)$/,me="forgegate-origin";async function qt(e){let r=K(m(e.checkout.root,"python-")),t=m(r,"overlay"),i={pathPrefix:[m(t,"bin")],env:{VIRTUAL_ENV:t,UV_PROJECT_ENVIRONMENT:t,PYTHONDONTWRITEBYTECODE:"1"}},o=d=>e.context.onEvent({type:"notice",text:d}),s=Fe(e),n=/py\.?test/.test(e.command??"pytest");if(!e.mayInstall||!n)return{...i,failure:await ge(s[0]??de(e),t,e)};let a;try{a=await le(e.files)}catch(d){if(d instanceof $)return{failure:L(d)};throw d}let l=!e.context.runner.sandboxed&&!a.builds,p=l?Ve(e):"environment-",u=l?De(e.checkout.root):r,c=Le(u,p),h=[];for(let d of l?[...c,...s,de(e)]:[]){let v=c.includes(d)?{...a,requirements:[],pins:[]}:a,_=v===a&&a.installable&&!Ue(d.origin,e),S=_?void 0:await he(d,t,e,v);if(S?.exitCode===0)return o(`Reusing ${d.label}.`),i;let x=S?.exitCode===3?S.output.trim():"it could not be checked";h.push(`Not reusing ${d.label}: ${_?"the project's metadata differs":x}.`)}for(let d of h)o(d);return{...i,failure:await Be(K(m(u,p)),t,a,e)}}function de({donors:e,checkout:r}){return{python:ce,label:"the active Python",origin:e[0]??r.dir}}function Fe({donors:e,root:r,context:t}){return t.runner.sandboxed?[]:e.flatMap(i=>[...new Set([r,"."])].flatMap(o=>[".venv","venv","env"].map(s=>m(i,o,s))).filter(o=>qe(m(o,"pyvenv.cfg"))).map(o=>({python:M(o),label:`the environment in ${o}`,origin:i})))}function Le(e,r){return Q(e).flatMap(({name:t})=>{let i=t.startsWith(r)?j(m(e,t,me)):void 0;return i===void 0?[]:[{python:M(m(e,t)),label:"the Python environment of an earlier copy",origin:i}]})}function M(e){return A(m(e,"bin","python"))}function Ve({checkout:e,root:r}){let i=X(e.dir).filter(o=>xe.test(o)).map(o=>[o,j(m(e.dir,o))]);return`python-${Re("sha256").update(JSON.stringify([r,i])).digest("hex").slice(0,16)}-`}function Ue(e,{checkout:r,root:t}){return Me.every(i=>j(m(e,t,i))===j(m(r.dir,t,i)))}function he({python:e,origin:r},t,i,o){let s=K(m(i.checkout.root,"overlay-request-")),[n,a]=[m(s,"make.py"),m(s,"request.json")];return D(n,ue),D(a,JSON.stringify({origin:r,copy:i.checkout.dir,root:i.root,overlay:t,needs:o})),ee(`${e} -B ${A(n)} ${A(a)}`,i)}async function ge(e,r,t){let{exitCode:i,output:o}=await he(e,r,t);if(i!==0)return await V('python3 -c "import importlib.metadata, venv"',"Python 3.8 or later",t),L(new $(`Could not use ${e.label}: ${o}`,"Mend or remove it."))}async function Be(e,r,t,i){await V('python3 -c "import ensurepip, importlib.metadata"',"Python 3.8 or later with venv (python3-venv on Debian)",i);let s=m(e,"locked.txt");D(s,t.pins.join(`
`));let n=t.arguments.map(A).join(" "),a=`${M(e)} -m pip install --quiet --disable-pip-version-check --constraint ${A(s)}`,l=`unset PIP_TARGET PIP_PREFIX PYTHONPATH; ${ce} -m venv ${A(e)} && ${a} ${n}`,p=await te(l,i,{PIP_USER:"0"},`pip install ${n}`);return p!==void 0?p:(i.context.runner.sandboxed||D(m(e,me),i.checkout.dir),ge({python:M(e),label:"the new environment",origin:i.checkout.dir},r,i))}export{qt as prepareEnvironment};
