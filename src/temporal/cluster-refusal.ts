// Says why the user's cluster has failed a call, in the same words for a command and for the worker.
import { type Fault, Refusal } from '../domain/refusal.ts';
import { messageOf, oneLine } from '../domain/text.ts';
import { mask } from '../jobs/mask.ts';
import { secretsIn } from '../jobs/secrets.ts';
import { selectedCluster } from './cluster.ts';
import type { Server } from './server.ts';

const GRPC = { deadlineExceeded: 4, notFound: 5, permissionDenied: 7, unavailable: 14, unauthenticated: 16 };
const DENIED = [GRPC.permissionDenied, GRPC.unauthenticated];
const UNANSWERED = [GRPC.deadlineExceeded, GRPC.unavailable];
/** What gRPC puts before and after the reason. */
const GRPC_WORDING =
  /^\d+ [A-Z_]+: (No connection established\. Last error: (Error: )?)?|(\. Resolution note:|(?<=after [\d.]+s),).*/gs;

/** Whether a call has failed for want of a connection or of access, and not for what it asked. */
export function isConnectionError(error: unknown): boolean {
  return [...DENIED, ...UNANSWERED].includes(grpcErrorIn(error)?.code ?? 0);
}

export function reasonOfFailedCall(error: unknown): string {
  const message = grpcErrorIn(error)?.message ?? messageOf(error);
  return oneLine(mask(message, secretsIn(process.env)).replace(GRPC_WORDING, ''));
}

export function clusterRefusal(server: Server, error: unknown): Refusal {
  return new Refusal(clusterFault(server, error));
}

function clusterFault({ address, namespace }: Server, error: unknown): Fault {
  const code = grpcErrorIn(error)?.code ?? 0;
  const reason = reasonOfFailedCall(error);
  const { apiKey, tls } = selectedCluster()?.options ?? {};
  if (code === GRPC.notFound) {
    return {
      cause: `Temporal at ${address} has no namespace "${namespace}".`,
      remedy: `Correct TEMPORAL_NAMESPACE, or run \`temporal operator namespace create --namespace ${namespace}\`.`,
    };
  }
  if (DENIED.includes(code) || /alert.*certificate/i.test(reason)) {
    return {
      cause: `Temporal at ${address} denies access to the namespace "${namespace}".`,
      remedy: apiKey
        ? 'Check TEMPORAL_API_KEY or the key in your profile, which may have expired, and TEMPORAL_NAMESPACE.'
        : 'Set TEMPORAL_API_KEY, or check the client certificate and TEMPORAL_NAMESPACE.',
    };
  }
  if (/certificate/i.test(reason)) {
    return {
      cause: `Temporal at ${address} has a certificate that is not trusted (${reason}).`,
      remedy:
        'Set TEMPORAL_TLS_SERVER_CA_CERT_PATH to the certificate of its CA, or TEMPORAL_TLS_SERVER_NAME to the name that it was issued for.',
    };
  }
  const aboutTls = tls
    ? 'If it has no TLS, set TEMPORAL_TLS=false.'
    : 'If it needs TLS, set TEMPORAL_API_KEY or TEMPORAL_TLS=true.';
  return {
    cause: `Temporal at ${address} cannot be reached (${reason}).`,
    remedy: `Check the network, and TEMPORAL_ADDRESS or your Temporal profile. With neither, Tidemill starts a server of its own. ${aboutTls}`,
  };
}

/** The client wraps it in an error that only names the call. */
function grpcErrorIn(error: unknown): { code: number; message: string } | undefined {
  if (!(error instanceof Error)) return undefined;
  if ('code' in error && typeof error.code === 'number') return { code: error.code, message: error.message };
  return grpcErrorIn(error.cause);
}
