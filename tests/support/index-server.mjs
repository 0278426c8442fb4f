// The process behind `Index`: serves a folder of wheels as PEP 503 says, until its standard input closes.

import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';

const folder = process.argv[2];
const inside = (...parts) => path.join(folder, ...parts);
const normal = (name) => name.toLowerCase().replace(/[-_.]+/g, '-');
const sha256 = (file) => createHash('sha256').update(readFileSync(file)).digest('hex');

function link(part, name) {
  const file = inside(part, name);
  const metadata = existsSync(`${file}.metadata`) && `sha256=${sha256(`${file}.metadata`)}`;
  const attributes = metadata ? ` data-dist-info-metadata="${metadata}" data-core-metadata="${metadata}"` : '';
  return `<a href="/${part}/${encodeURIComponent(name)}#sha256=${sha256(file)}"${attributes}>${name}</a><br>\n`;
}

function page(part, project) {
  const isIts = (name) => /\.(whl|tar\.gz)$/.test(name) && normal(name.split('-')[0]) === project;
  const links = readdirSync(inside(part))
    .filter(isIts)
    .map((name) => link(part, name));
  return links.length > 0 && Buffer.from(`<!DOCTYPE html>\n<html><body>\n${links.join('')}</body></html>\n`);
}

/** All of a part's wheels on one page, with relative links. */
function flatPage(part) {
  const links = readdirSync(inside(part)).map((name) => `<a href="${encodeURIComponent(name)}">${name}</a>\n`);
  return Buffer.from(`<!DOCTYPE html>\n<html><body>\n${links.join('')}</body></html>\n`);
}

/** Below `/files` lie wheels at any path. A name that ends in `.html` is a page of those in its folder. */
function plainFile(address) {
  if (address.includes('..') || !existsSync(inside(path.dirname(address)))) return false;
  if (address.endsWith('.html')) return flatPage(path.dirname(address));
  return existsSync(inside(address)) && address.endsWith('.whl') && readFileSync(inside(address));
}

/** `/flat` mirrors `/whl` without a page for each package. */
function content(address) {
  if (address.startsWith('/files/')) return plainFile(address);
  const [, top, variant, file] = /^\/(whl|flat)\/(\w+)\/([^/]*)$/.exec(address) ?? [];
  if (top && !file) return existsSync(inside('whl', variant)) && flatPage(`whl/${variant}`);
  if (top === 'flat') return content(`/whl/${variant}/${file}`);
  const [, part, name, slash] = /^\/(simple|whl\/\w+)\/(\w[^/]*)(\/?)$/.exec(address) ?? [];
  if (!part || !existsSync(inside(part))) return false;
  return slash ? page(part, normal(name)) : existsSync(inside(part, name)) && readFileSync(inside(part, name));
}

const server = createServer((request, response) => {
  const address = decodeURIComponent(request.url.split('?')[0]);
  const { fault, wheels = '', login } = JSON.parse(readFileSync(inside('state.json'), 'utf8'));
  appendFileSync(inside('requests.log'), `${request.method} ${address}\n`);
  if (fault === 'off') return request.socket.destroy();
  const isLocked = login && address.startsWith('/whl/') && request.headers.authorization !== `Basic ${btoa(login)}`;
  if (isLocked) return response.writeHead(401, { 'content-length': 0 }).end();

  const body = content(address);
  if (!body) return response.writeHead(404, { 'content-length': 0 }).end();
  const type = /(\/|\.html)$/.test(address) ? 'text/html' : 'application/octet-stream';
  response.writeHead(200, { 'content-type': type, 'content-length': body.length });
  const isHit = fault && request.method === 'GET' && address.endsWith('.whl') && address.includes(wheels);
  if (!isHit) return response.end(body);

  const half = body.length >> 1;
  if (fault === 'corrupt') return response.end(body.fill(0x55, half, half + 16));
  response.write(body.subarray(0, half), () => {
    if (fault === 'cut') request.socket.destroy();
  });
  // A stalled download goes on once the fault is lifted.
  const timer = setInterval(() => {
    if (JSON.parse(readFileSync(inside('state.json'), 'utf8')).fault) return;
    clearInterval(timer);
    response.end(body.subarray(half));
  }, 50);
  const mark = inside(`stalled-${request.socket.remotePort}`);
  writeFileSync(mark, '');
  response.on('close', () => {
    clearInterval(timer);
    rmSync(mark, { force: true });
  });
});

server.listen(0, '127.0.0.1', () => {
  writeFileSync(inside('port.new'), String(server.address().port));
  renameSync(inside('port.new'), inside('port'));
});
process.stdin.on('end', () => process.exit()).resume();
