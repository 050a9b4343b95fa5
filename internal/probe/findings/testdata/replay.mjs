// Replays findings against @supabase/lite: each finding's sql runs in a transaction that is rolled back, with its HTTP requests in the
// place of the statements that act as somebody. It reads { url, schemas, findings } and prints, by id, "" or why it did not show.
import { createHmac } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { App } from '@supabase/lite'
import { createPostgresConnection } from '@supabase/lite/postgres'

const { url, schemas, findings } = JSON.parse(readFileSync(0, 'utf8'))
const secret = 'a secret that only this replay knows'
// The server encodes a call's JSON argument, and its driver would do so once more.
const jsonb = { to: 3802, from: [3802], parse: JSON.parse, serialize: (value) => typeof value === 'string' ? value : JSON.stringify(value) }
const connection = createPostgresConnection({ url, postgresOptions: { max: 1, onnotice() {}, types: { jsonb } } })
// Left alone, the server would grant every table to the API's roles, and commit each request.
connection.rlsState = 'active'
connection.kysely.transaction = () => ({ execute: (work) => work(connection.kysely) })
const app = new App({ connection, api: { schemas }, auth: { enabled: true, jwt_secret: secret } })

async function lastRow(statements) {
  const results = await connection.driver.unsafe(statements).simple()
  return (Array.isArray(results[0]) ? results.at(-1) : results)[0]
}

function sign(claims) {
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url')
  const now = Math.floor(Date.now() / 1000)
  const body = encode({ alg: 'HS256', typ: 'JWT' }) + '.' + encode({ ...claims, iat: now, exp: now + 3600 })
  return body + '.' + createHmac('sha256', secret).update(body).digest('base64url')
}

// send makes a request with the token that a paragraph signs in with, and gives the answer.
async function send(request, paragraph) {
  await lastRow(paragraph.slice(0, paragraph.indexOf('set local role ')))
  const claims = JSON.parse((await lastRow(`select current_setting('request.jwt.claims') as token`)).token)
  if ((claims.sub ?? 'anon') !== request.as) throw new Error(`the request is sent as ${request.as}, and the sql as ${claims.sub}`)
  // Unlike PostgREST, this server does not take the first schema for the default.
  const headers = { 'Content-Type': 'application/json', 'Accept-Profile': schemas[0], 'Content-Profile': schemas[0], ...request.headers }
  const cookies = Object.fromEntries(new URLSearchParams(headers.Cookie))
  // PostgREST sets these for every request, and this server only for a call.
  await connection.driver.unsafe(
    `select set_config('request.headers', $1, true), set_config('request.cookies', $2, true),
      set_config('request.jwt.claims', '', true), set_config('session_replication_role', 'origin', true)`,
    [JSON.stringify(Object.fromEntries(new Headers(headers))), JSON.stringify(cookies)])
  // This server calls no pre-request function.
  const preRequest = paragraph.match(/^set local role .*\n(select [^(]*\(\));\n(?=.*\n)(?!reset role)/m)
  if (preRequest) await lastRow(preRequest[1])
  const body = headers['Content-Type'] === 'text/plain' ? request.body : JSON.stringify(request.body)
  const response = await app.fetch(new Request('http://localhost' + request.path, {
    method: request.method, headers: { ...headers, Authorization: 'Bearer ' + sign(claims) }, body,
  }))
  const answer = await response.text()
  if (!response.ok && paragraph.includes('pgassay.told')) return answer // the error is what tells
  if (!response.ok) throw new Error(`${request.method} ${request.path} ${body}: ${response.status} ${answer}`)
  await lastRow(`reset role; select set_config('request.jwt.claim.sub', '', true), set_config('request.jwt.claim.role', '', true)`)
  return answer
}

// shows reports whether the requests have the effect that the finding's sql looks for.
async function shows(finding) {
  const requests = [...finding.request]
  let answer, shown = false
  for (const paragraph of finding.sql.replace(/rollback;\n$/, '').split(/^(?=-- )/m)) {
    const request = paragraph.startsWith('-- As ') && requests.shift()
    if (paragraph.startsWith('-- The same answer differs')) {
      shown = answer !== await send(finding.request.at(-1), paragraph)
    } else if (request && request.path.startsWith('/rest/')) {
      answer = await send(request, paragraph)
      const mark = paragraph.match(/where answer::text ~\* (E?'.*');\n$/)
      const told = paragraph.match(/ told ~\* '(.*)' as reproduced/)
      if (told) return answer.includes(told[1]) ? '' : `its error was only ${answer}`
      shown = mark
        ? (await connection.driver.unsafe(`select $1::text ~* ${mark[1]} as shown`, [answer]))[0].shown
        : !['', '[]', 'null'].includes(answer)
    } else {
      shown = (await lastRow(paragraph))?.reproduced
    }
  }
  return shown ? '' : `it had no effect, and answered ${answer}`
}

const outcomes = {}
for (const finding of findings) {
  outcomes[finding.id] = await shows(finding).catch(String)
  await lastRow('rollback')
}
process.stdout.write('\n' + JSON.stringify(outcomes) + '\n')
await connection.close()
