/** Bundled CommonJS dependencies still call `require` for Node's own modules, which an ES module lacks. */
export const REQUIRE_BANNER =
  "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);";
