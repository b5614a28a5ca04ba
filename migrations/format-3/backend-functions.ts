/**
 * Ends a session, or only cancels its statement. It gives false if that is not allowed. Postgres
 * allows it to the role that the session logged in as, which is not the current one after
 * `ALTER ROLE app SET role = owner`. But `pg_signal_backend` may have been granted to the current one.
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
