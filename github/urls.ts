/** The site that belongs to an API: github.com, a `ghe.com` tenant, or an Enterprise Server. */
export function serverUrl(apiUrl: string): string {
  const url = new URL(apiUrl);
  const isEnterpriseServer = url.pathname.replace(/\/+$/, '').endsWith('/api/v3');
  return `${url.protocol}//${isEnterpriseServer ? url.host : url.host.replace(/^api\./, '')}`;
}

/** The `Authorization` header with which git presents an installation's token. */
export function gitAuthorization(token: string): string {
  return `Basic ${Buffer.from(`x-access-token:${token}`).toString('base64')}`;
}
