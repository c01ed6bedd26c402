/** The largest configuration or variables file. */
export const MAX_FILE_BYTES = 64 * 1024 * 1024;

/** How deeply blocks, brackets, templates and operands may nest, all counted together. */
export const MAX_NESTING = 256;

/** The longest text that a template or function builds or reads. */
export const MAX_TEXT_LENGTH = 128 * 1024 * 1024;

/** The most elements that a function makes, or a `for` together with those inside it. */
export const MAX_ELEMENTS = 5_000_000;

/** Parsing stops after this many errors in one file: by then it is probably not HCL at all. */
export const MAX_SYNTAX_ERRORS = 100;
