// Checks that an authorization server is the one that was named. Many write their own name with a last slash in one
// place and without it in another, which the SDK takes for two servers.

import { IssuerMismatchError, type OAuthDiscoveryState } from '@modelcontextprotocol/client';

/** Takes the place of the SDK's check of the metadata. */
export function requireNamedIssuer(discovery: OAuthDiscoveryState): void {
  const { authorizationServerUrl: address, authorizationServerMetadata: metadata } = discovery;
  if (metadata && !isSameIssuer(address, metadata.issuer))
    throw new IssuerMismatchError('metadata', address, metadata.issuer);
}

/** The callback's `iss`, spelled as in the metadata if it is that issuer. The SDK refuses any other. */
export function readIssuer(answer: URLSearchParams, discovery: OAuthDiscoveryState | undefined): string | undefined {
  const iss = answer.get('iss') ?? undefined;
  const issuer = discovery?.authorizationServerMetadata?.issuer;
  return iss && issuer && isSameIssuer(iss, issuer) ? issuer : iss;
}

function isSameIssuer(one: string, other: string): boolean {
  const withoutLastSlash = (issuer: string): string => issuer.replace(/(?<!\/)\/$/, '');
  return withoutLastSlash(one) === withoutLastSlash(other);
}
