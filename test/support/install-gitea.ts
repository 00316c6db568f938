// Installs Gitea ahead of the tests, so that none of them spends its time on that.
import { installGitea } from './gitea-program.ts';

await installGitea();
