import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { ActionsProvider } from './actions/provider.tsx';
import { App } from './app.tsx';
import { onShortcut } from './shortcuts.ts';
import './styles/index.css';

// The server is on this machine, so it does not matter whether the browser is online.
const client = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
});

document.addEventListener('keydown', onShortcut);
createRoot(document.getElementById('root') ?? document.body).render(
  <QueryClientProvider client={client}>
    <ActionsProvider>
      <App />
    </ActionsProvider>
  </QueryClientProvider>,
);
