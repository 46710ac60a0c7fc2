// A test file that imports this first runs in the light browser, if scripts/test found one.

process.env.PWPROXY_BENCH_BROWSER ||= process.env.LIGHT_BROWSER ?? '';
