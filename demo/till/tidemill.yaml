# A script that plays back prepared changes. On a real project this line is `agent: claude`.
agent: { command: [node, ../scripted-agent/scripted-agent.mjs], model: scripted }

checks:
  - { run: node --test, forFiles: 'node --test {files}' }

concurrency: 4
budget: { calls: 60 }
