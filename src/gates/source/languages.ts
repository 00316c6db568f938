/** Enough of a language to find its tests. All patterns are matched with comments and strings blanked. */
export interface Language {
  files: RegExp;
  /** Comments, in the group `comment`, and strings. */
  nonCode: RegExp;
  /** The start of a test, with its name in the first group that matches. */
  test: RegExp;
  /** What stops tests from running, a focus on others included. */
  skip: RegExp;
  /** The same, where a new test can have a good reason for it. */
  conditionalSkip: RegExp;
}

const DOUBLE = /"(?:\\.|[^"\\\n])*"/;
const SINGLE = /'(?:\\.|[^'\\\n])*'/;
const CHARACTER = /'(?:\\.|[^'\\\n])'/;
const BACKTICK = /`(?:\\[^]|[^`\\])*`/;
const TRIPLE = /"""[^]*?"""|'''[^]*?'''/;
const REGEX_LITERAL = /(?<=[(,=:]\s?)\/(?:\\.|[^/\\\n])+\//;
// Go's build constraints look like comments.
const SLASHES = /(?<comment>\/\/(?!go:build| \+build).*|\/\*[^]*?\*\/)/;
const HASH = /(?<comment>(?<![$\w{])#.*|^=begin[^]*?^=end)/;

export const JAVASCRIPT_FILE = /\.[cm]?[jt]sx?$/;

export const RUST: Language = {
  files: /\.rs$/,
  nonCode: either(SLASHES, /r#+"[^]*?"#+/, /"(?:\\[^]|[^"\\])*"/, CHARACTER),
  test: /#\[(?:\w+::)?(?:test|rstest)\b[^\]]*\](?:\s*#\[[^\]]*\])*\s*(?:pub\s+)?(?:async\s+)?fn\s+(\w+)/dg,
  skip: /#\[ignore\b|#!?\[cfg\((?:any\(\)|false|all\(test, *(?:any\(\)|false))/g,
  conditionalSkip: /#\[cfg_attr\(.*\bignore\b|#\[cfg\((?!test\)).*\)\](?=\s*#\[(?:test|cfg\(test))/g,
};

const LANGUAGES: Language[] = [
  RUST,
  {
    files: JAVASCRIPT_FILE,
    nonCode: either(SLASHES, DOUBLE, SINGLE, BACKTICK, REGEX_LITERAL),
    test: /(?<![\w.$])(?:t\.|Deno\.)?[xf]?(?:it|test|specify)(?:\.(?!describe|step|use)\w+(?:\((?:[^()]|\([^()]*\))*\))?)*\s*\(\s*['"`]([^'"`]*)/dg,
    skip: /\b(?:it|test|describe|suite|context)(?:\.\w+)*(?:\.(?:skip|only|todo|failing|fails|fixme)\b|\[['"`])|(?<![\w.])(?:xit|xtest|xdescribe|fit|fdescribe)(?=\(\s*['"`])|\b(?:skip|only|todo)(?<=['"`],\s*\{[^{}]{4,84})['"]?\s*:\s*(?:true|['"`])/g,
    conditionalSkip:
      /\b(?:it|test|describe)\.(?:skipIf|runIf)\b|\b(?:t|this|ctx|context)\.(?:skip|todo)(?=\()|skip(?<=['"`],\s*\{\s*skip)\s*:(?!\s*(?:true|false|['"`]))|\bprocess\.exit\(0?\)/g,
  },
  {
    files: /\.py$/,
    nonCode: either(HASH, TRIPLE, DOUBLE, SINGLE),
    test: /\bdef(?<!@(?:pytest\.)?fixture.*\s*(?:async )?def)\s+(test\w*)/dg,
    skip: /@(?:\w+\.)*(?:skip|expectedFailure|xfail)\b|\b__(?:test__\s*=\s*False|unittest_skip__)/g,
    conditionalSkip:
      /@(?:\w+\.)*skip(?:If|Unless|if)\b|\b(?:skipTest|SkipTest|pytest\.(?:skip|xfail|importorskip))\b|\bpytestmark\b.*\b(?:skip|xfail)|\b(?:os\._|sys\.)exit\(0?\)/g,
  },
  {
    files: /\.go$/,
    nonCode: either(SLASHES, DOUBLE, CHARACTER, /`[^`]*`/),
    test: /^func\s+(?:\([^)]*\)\s*)?((?:Test(?!Main\b)|Fuzz|Example)\w*)/dgm,
    skip: /^\/\/(?:go:| \+)build ignore\b/gm,
    conditionalSkip: /\b[tb]\.Skip(?:f|Now)?(?=\()|^\/\/(?:go:| \+)build (?!ignore\b).*|\bos\.Exit\(0\)/gm,
  },
  {
    files: /\.(java|kt|scala|groovy)$/,
    nonCode: either(SLASHES, TRIPLE, DOUBLE, CHARACTER),
    test: /@(?:Parameterized|Repeated)?Test\b[^]{0,600}?\b(?:void|fun|def)\s+(`[^`]+`|\w+)/dg,
    skip: /@(?:[\w.]+\.)?(?:Disabled|Ignore)\b|\benabled\s*=\s*false(?=[^\n]*\)\s*(?:public|void))/g,
    conditionalSkip: /@(?:Disabled|Enabled)(?:If|On|For)\w*|\bassume(?:True|False|That)\b/g,
  },
  {
    files: /\.cs$/,
    nonCode: either(SLASHES, TRIPLE, DOUBLE, CHARACTER),
    test: /\[(?:Fact|Theory|Test|TestCase|TestMethod)\b[^]{0,2000}?\b(?:void|Task)\s+(\w+)/dg,
    skip: /(?<=\[(?:Fact|Theory)\([^)]{0,200})\bSkip\s*=|\[(?:Ignore|Explicit)\b|^#if false/gm,
    conditionalSkip: /\bAssert\.(?:Ignore|Inconclusive|Skip|Pass)\b|\bSkip\.If/g,
  },
  {
    files: /\.rb$/,
    nonCode: either(HASH, DOUBLE, SINGLE),
    test: /\bdef\s+(test_\w+)|^[ \t]*[xf]?(?:it|specify|scenario|test)[ (]+['"]([^'"]*)/dgm,
    skip: /(?<=^[ \t]*)(?:[xf](?:it|describe|context|specify)\b|(?:skip|pending)\b(?!.*\b(?:if|unless)\b| *=))|, *(?::(?:skip|focus)\b|(?:skip|focus): *true)/gm,
    conditionalSkip: /(?<=^[ \t]*)skip\b(?=.*\b(?:if|unless)\b)/gm,
  },
  {
    files: /\.php$/,
    nonCode: either(SLASHES, /#(?!\[).*/, DOUBLE, SINGLE),
    test: /\bfunction\s+(test\w+)|#\[Test\][^]{0,400}?function\s+(\w+)|^(?:it|test)\(['"]([^'"]*)/dgm,
    skip: /\bmarkTestIncomplete\b|\)->(?:skip|only|todo)\(\)/g,
    conditionalSkip: /\bmarkTestSkipped\b/g,
  },
  {
    files: /\.(sh|bash|bats)$/,
    nonCode: either(HASH, DOUBLE, SINGLE),
    test: /^@test\s+['"]([^'"]*)|^(?:function\s+)?(test\w+)\s*\(\)/dgm,
    skip: /(?<=^[ \t]*)(?:skip|startSkipping)(?= *(?:$|['"]))/gm,
    conditionalSkip: /(?<=(?:&&|\|\||then) +)skip\b/g,
  },
];

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ files }) => files.test(path));
}

/** The text with comments and the insides of strings blanked. Every offset and line stays where it was. */
export function bareCode(text: string, language: Language): string {
  return blankNonCode(text, language, (literal) => literal.replace(/(?<!^)[^\n](?!$)/g, ' '));
}

export function withoutComments(text: string, language: Language): string {
  return blankNonCode(text, language, (literal) => literal);
}

function blankNonCode(text: string, { nonCode }: Language, editString: (literal: string) => string): string {
  return text.replace(nonCode, (match: string, comment: string | undefined) =>
    comment === undefined ? editString(match) : match.replace(/[^\n]/g, ' '),
  );
}

function either(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), 'gm');
}
