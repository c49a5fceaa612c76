import { SaxesParser } from 'saxes';
import { ForgeError } from '../../model/errors.js';
import { MAX_DEPTH } from './limits.js';

export interface XmlElement {
  /** In lower case, without a namespace prefix. */
  name: string;
  attributes: Readonly<Record<string, string | undefined>>;
  children: XmlElement[];
  text: string;
}

/** Runners copy colour codes into their reports, although XML forbids them. They do not affect the structure. */
const FORBIDDEN_CHARACTER = /(disallowed character|malformed character entity)\.$/;

const REWRITE = 'Check that the test command ran to its end, and that nothing else writes to the file.';

/** Parses a whole document. Entities are never expanded or fetched: a document that declares one is refused. */
export function parseXml(text: string): XmlElement {
  const parser = new SaxesParser({ xmlns: false });
  const open: XmlElement[] = [];
  let root: XmlElement | undefined;
  const addText = (part: string): void => {
    const element = open.at(-1);
    if (element !== undefined) element.text += part;
  };

  parser.on('error', (error) => {
    if (FORBIDDEN_CHARACTER.test(error.message)) return;
    throw new ForgeError(`The report is cut short or is not well-formed XML (${error.message})`, REWRITE);
  });
  parser.on('doctype', (doctype) => {
    if (!doctype.includes('<!ENTITY')) return;
    throw new ForgeError('The report declares XML entities, which are never expanded.', 'Write it without a DOCTYPE.');
  });
  parser.on('opentag', ({ name, attributes }) => {
    if (open.length === MAX_DEPTH) {
      throw new ForgeError(`The report nests elements more than ${MAX_DEPTH} deep.`, 'Flatten its suites.');
    }
    const element = { name: name.slice(name.indexOf(':') + 1).toLowerCase(), attributes, children: [], text: '' };
    open.at(-1)?.children.push(element);
    root ??= element;
    open.push(element);
  });
  parser.on('closetag', () => open.pop());
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.write(text).close();

  if (root === undefined) throw new ForgeError('The report holds no XML element.', REWRITE);
  return root;
}
