const LOCKFILE =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb|go(\.work)?\.sum|packages\.lock\.json|Package\.resolved|[^/]+\.lock(file)?)$/;
const MANIFEST =
  /(^|\/)(package\.json|deno\.jsonc?|pyproject\.toml|setup\.(py|cfg)|Pipfile|[^/]*requirements[^/]*\.(txt|in)|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?|libs\.versions\.toml|Gemfile|[^/]+\.gemspec|composer\.json|[^/]+\.(cs|fs|vb)proj|Directory\.Packages\.props|mix\.exs|pubspec\.yaml|Package\.swift)$/;

export function isLockfile(path: string): boolean {
  return LOCKFILE.test(path);
}

export function isManifest(path: string): boolean {
  return MANIFEST.test(path);
}
