import { type Kysely, type Migration, sql } from 'kysely';

/** A released migration never changes; add the next number. */
export const MIGRATIONS: Record<string, Migration> = {
  '0001-deliveries': {
    async up(db: Kysely<unknown>): Promise<void> {
      await sql`
        create table deliveries (
          id uuid primary key default gen_random_uuid(),
          guid text not null unique,
          repository_id bigint not null,
          issue integer not null,
          sender text not null,
          labelling text,
          state text not null default 'waiting',
          open_starts integer not null default 0,
          outcome text,
          received_at timestamptz not null default now()
        );
        create unique index one_live_run_per_issue on deliveries (repository_id, issue) where state = 'live';
        create index refusals on deliveries (repository_id, sender, received_at) where state = 'refused';
      `.execute(db);
    },
  },
  '0002-journal': {
    async up(db: Kysely<unknown>): Promise<void> {
      const spend = sql`
        role text not null,
        engine text not null,
        model text not null,
        scripted boolean not null,
        nano_usd bigint not null,
        input_tokens bigint not null,
        cached_tokens bigint not null,
        output_tokens bigint not null,
        steps bigint not null,
        unpriced bigint not null,
        ms bigint not null
      `;
      await sql`
        create table runs (
          id text primary key,
          repository text not null,
          place text not null,
          number text,
          name text not null,
          branch text not null,
          title text not null,
          pipeline text not null,
          started_at timestamptz not null,
          opened_at timestamptz not null,
          updated_at timestamptz not null,
          holder text,
          stage text,
          outcome text,
          reason text,
          awaits text,
          until text
        );
        create index latest_runs on runs (opened_at, id);
        create index latest_runs_by_repository on runs (repository, opened_at, id);
        create index latest_runs_by_outcome on runs (outcome, opened_at, id);
        create index held_runs on runs (id) where holder is not null;
        create table run_events (
          run text not null,
          position bigint generated always as identity,
          at timestamptz not null,
          type text not null,
          event text not null,
          primary key (run, position)
        );
        create table run_spend (
          run text not null,
          kind text not null,
          attempt text not null,
          ${spend},
          primary key (run, kind, attempt, role, engine, model, scripted)
        );
        create table daily_spend (
          day date not null,
          repository text not null,
          ${spend},
          primary key (day, repository, role, engine, model, scripted)
        );
        create index daily_spend_by_repository on daily_spend (repository, day);
      `.execute(db);
    },
  },
  '0003-leases': {
    async up(db: Kysely<unknown>): Promise<void> {
      await sql`
        drop index one_live_run_per_issue;
        alter table deliveries rename labelling to event;
        alter table deliveries rename issue to number;
        alter table deliveries
          alter number type bigint,
          add position bigint,
          add installation bigint,
          add subject text,
          add issue bigint,
          add "order" text,
          add tries integer not null default 0,
          add due_at timestamptz not null default now(),
          add has_begun boolean not null default false,
          add lease uuid,
          add lease_until timestamptz,
          add withdrawal text,
          add withdrawn_by uuid,
          add closed_at timestamptz;
        -- A pattern finds the installation, because PostgreSQL's JSON reader refuses the NUL that an issue may hold.
        update deliveries set
          position = arrived.position,
          installation = coalesce(substring(event from '"installation":[{]"id":([0-9]+)')::bigint, 0),
          subject = repository_id || '#' || number,
          issue = case when state in ('live', 'ended') then number end,
          has_begun = state in ('live', 'ended'),
          closed_at = case when state not in ('waiting', 'live') then now() end
        from (select id, row_number() over (order by received_at) as position from deliveries) as arrived
        where arrived.id = deliveries.id;
        alter table deliveries alter position set not null, alter installation set not null, alter subject set not null;
        create sequence arrivals owned by deliveries.position;
        select setval('arrivals', (select count(*) + 1 from deliveries), false);

        create index open_by_installation on deliveries (state, installation, position) where closed_at is null;
        create index open_by_subject on deliveries (subject, state, position) where closed_at is null;
        create index open_orders on deliveries (repository_id, issue) where closed_at is null and issue is not null;
        create unique index one_lease_per_subject on deliveries (subject, state) where lease is not null;
        create index leases on deliveries (lease) where lease is not null;
        create index withdrawals on deliveries (withdrawn_by) where withdrawn_by is not null;
        create index closings on deliveries (closed_at) where closed_at is not null;

        create table seals (
          repository_id bigint not null,
          run text not null,
          run_id text not null,
          position integer not null,
          digest text not null,
          pull integer,
          primary key (repository_id, run)
        );
        create table chores (
          name text primary key,
          cursor text,
          due_at timestamptz not null default now(),
          lease uuid,
          lease_until timestamptz
        );
        alter table runs add lease uuid;
        update runs set holder = null where holder is not null;
        drop index held_runs;

        -- These queues had a job for each open delivery. The rows say the same, and workers now go by them.
        do $$ begin
          if to_regclass('pgboss.job') is not null then
            delete from pgboss.job where name in ('admit', 'run');
            perform pgboss.delete_queue(name) from pgboss.queue where name in ('admit', 'run');
          end if;
        end $$;
      `.execute(db);
    },
  },
  '0004-mission-control': {
    async up(db: Kysely<unknown>): Promise<void> {
      await sql`
        alter table runs
          add repairs integer not null default 0,
          add dismissed_at timestamptz,
          add words tsvector generated always as (to_tsvector('simple', regexp_replace(title, '[[:punct:]]', ' ', 'g'))) stored;
        update runs set repairs = counted.repairs
        from (select run, count(*) as repairs from run_events where type = 'stage-rejected' group by run) as counted
        where counted.run = runs.id;
        create index runs_by_number on runs (number, opened_at, id);
        create index runs_by_words on runs using gin (words);
        create index queued_runs on runs (opened_at, id)
          where outcome in ('needs-input', 'blocked', 'over-budget', 'failed') and dismissed_at is null;

        create table findings (
          run text not null,
          commit text not null,
          number integer not null,
          repository text not null,
          at timestamptz not null,
          priority text not null,
          text text not null,
          is_proven boolean not null,
          primary key (run, commit, number)
        );
        create index latest_findings on findings (at);
        create table sessions (
          digest text primary key,
          login text,
          user_id bigint,
          sealed_token text,
          expires_at timestamptz not null
        );
        create table api_tokens (
          id uuid primary key default gen_random_uuid(),
          digest text not null unique,
          name text not null,
          role text not null,
          login text,
          user_id bigint,
          places text,
          created_at timestamptz not null default now(),
          expires_at timestamptz not null,
          used_at timestamptz,
          revoked_at timestamptz
        );
        create table audit (
          id bigint generated always as identity primary key,
          at timestamptz not null default now(),
          actor text not null,
          via text not null,
          action text not null,
          repository text,
          place text,
          run text,
          detail text not null
        );
        create index audit_by_repository on audit (repository, id);
        create function refuse_audit_change() returns trigger language plpgsql as $$
          begin raise exception 'The audit log is append-only.'; end $$;
        create trigger append_only before update or delete or truncate on audit
          for each statement execute function refuse_audit_change();
      `.execute(db);
    },
  },
};
