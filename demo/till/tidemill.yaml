# A script that plays back prepared changes. On a real project this line is `agent: claude`.
agent: { command: [node, ../scripted-agent/scripted-agent.mjs], model: scripted }

checks:
  - node --test

# Nobody is asked anything: a story that gets stuck is parked.
asks: { timeout: 0s }
budget: { calls: 40 }
