// What the server sends.

/**
 * @typedef {{id: string, description: string, built_in: boolean}} Interceptor
 * @typedef {{origin?: string | null, plugins: Interceptor[], problems: string[]}} Chain
 * @typedef {{session_id: string, state: string, url?: string | null, workspace?: string, created_at?: string}} Session
 * @typedef {Chain & {sessions: Session[]}} Overview
 *
 * @typedef {{id: string, tool: string, arguments?: unknown, since: number}} Running
 * @typedef {Chain & {session_id: string, revision: unknown, has_browser: boolean, url?: string, running?: Running,
 *   taken_over: boolean, wants_person?: string, dialog?: {kind: string, message: string}}} LiveSession
 * @typedef {{id: string, session_id: string, plugin: string, text: string, page?: unknown, element?: unknown, request?: unknown}} Question
 * @typedef {{may_control: boolean, sessions: LiveSession[], questions: Question[]}} State
 * @typedef {{type: 'frame', jpeg: string, width: number, height: number} | {type: 'no-screen', reason: string} |
 *   {type: 'mark', x: number, y: number, width: number, height: number}} ScreenMessage
 *
 * @typedef {{seq: number, id: string, tool: string, arguments: string | null, is_error: boolean, plugin_failed: boolean,
 *   at: number, micros: number, raw_bytes: number, delivered_bytes: number}} Row
 * @typedef {{plugin: string | null, tool: string, micros: number, bytes: number, calls?: number, changed_call?: boolean,
 *   changed_reply?: boolean, error?: 'arose' | 'passed' | 'cleared', failure?: {reason: string, skipped: boolean}}} Step
 * @typedef {{ref_id: string, parent_id: string | null, arguments: string, raw: string, delivered: string | null, late: string | null,
 *   images: {data: string, mimeType: string}[], inner: Pick<Row, 'id' | 'tool' | 'arguments' | 'is_error'>[]}} Stored
 * @typedef {{id: string, tool: string, is_error: boolean, at: number, client?: string | null, raw_bytes?: number,
 *   delivered_bytes?: number, steps: Step[], decisions: Decision[], stored?: Stored}} Call
 * @typedef {{call?: string, level: string, text: string, location: string, stack: string, at: number, times?: number}} ConsoleLine
 * @typedef {{entries: ConsoleLine[], has_more: boolean, errors: Record<string, number>}} ConsolePage
 * @typedef {{seq: number, call_id?: string | null, at: number, plugin: string, verdict: string, subject: string, reason: string,
 *   answered_by?: string | null}} Decision
 */

export {};
