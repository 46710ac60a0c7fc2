// A small site that says who is signed in.

import { serve } from './http.js';

/** `/login?NAME` signs in, and every page names who is signed in, by cookie and by storage. */
export function serveLogins() {
  return serve((request, response) => {
    const name = /^\/login\?(.+)/.exec(request.url ?? '')?.[1];
    const user = name ?? request.headers.cookie?.replace('user=', '');
    response.writeHead(200, { 'content-type': 'text/html', ...(name && { 'set-cookie': `user=${name}` }) });
    response.end(`<h1>Cookie ${user}</h1><p></p><script>${name ? `localStorage.user = '${name}';` : ''}
      document.querySelector('p').textContent = 'Storage ' + localStorage.user</script>`);
  });
}
