/**
 * Ends a session, or only cancels its statement, and gives false if Postgres does not allow that.
 *
 * It tries two roles. The current one may have been granted `pg_signal_backend`. The login role may
 * signal its own sessions, and differs from the current one after
 * `ALTER ROLE app SET role = owner`.
 */
const stopBackend = (
  s: string,
): string => `CREATE FUNCTION ${s}.stop_backend(pid integer, is_whole boolean)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  earlier text := current_setting('role');
  one text;
BEGIN
  FOREACH one IN ARRAY ARRAY[earlier, 'none'] LOOP
    BEGIN
      PERFORM set_config('role', one, true);
      PERFORM CASE WHEN is_whole THEN pg_terminate_backend(pid) ELSE pg_cancel_backend(pid) END;
      PERFORM set_config('role', earlier, true);
      RETURN true;
    EXCEPTION WHEN insufficient_privilege THEN NULL;
    END;
  END LOOP;
  RETURN false;
END $$`;

export const backendFunctions = (s: string): string[] => [stopBackend(s)];
