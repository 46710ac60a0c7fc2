'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { Rules, fitsGlob } = require('../../host/side-channel/network/rules');

const ANY = { verdict: 'hold', scheme: null, host: '*', port: null, methods: [], path: '', reason: '' };
const rulesOf = (...rules) => new Rules([{ owner: 'guard', rules: rules.map((it) => ({ ...ANY, ...it })) }]);
const isLookedAt = (rules, url) => rules.needs.addresses.some((glob) => fitsGlob(glob, url.href));

test('every spelling of a held path is looked at, and other addresses are not', () => {
  for (const [path, ...spellings] of [
    ['/admin/*', '/admin/a', '/AdMiN/a', '/%41dmin/a', '//admin//a', '/x/../admin/'],
    ['/a/*/delete?all=*', '/a/7/DELETE?All=1', '/a/7/d%65lete?all=1'],
    ['/café*', '/CAFÉ'],
    ['/日本*', '/日本語'],
    ['/%6bey', '/Key', '/\u212Aey'],
  ]) {
    const rules = rulesOf({ path });
    for (const url of spellings.map((it) => new URL(`https://shop.test${it}`))) {
      assert.equal(rules.ofRequest('GET', url).verdict, 'hold', url.href);
      assert.ok(isLookedAt(rules, url), url.href);
    }
  }
  assert.ok(!isLookedAt(rulesOf({ path: '/admin/*' }), new URL('https://shop.test/logo.svg')));
});

test('reads are looked at only where a rule can stop them', () => {
  assert.deepEqual(rulesOf({ verdict: 'deny' }).needs, { writes: false, addresses: [] });
  assert.deepEqual(rulesOf({ methods: ['POST'] }).needs, { writes: true, addresses: [] });
  assert.deepEqual(rulesOf({ verdict: 'allow', methods: ['GET'] }, { verdict: 'deny' }).needs.addresses, []);
  assert.deepEqual(rulesOf({ verdict: 'allow', path: '/open/*' }, { verdict: 'deny' }).needs.addresses, ['*']);
  assert.deepEqual(rulesOf({ host: 'bank.test' }).needs.addresses, ['*']);
});
