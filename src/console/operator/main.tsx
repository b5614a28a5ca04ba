import { render, type JSX } from 'preact';
import { Frame } from '../shared/frame.js';
import { Badge } from '../shared/notices.js';
import { hrefOf, useRoute } from '../shared/route.js';
import { SignedIn } from '../sign-in/signed-in.js';
import { useOperator } from './parts/use-operator.js';
import { SCREENS } from './screens.js';

function Console(): JSX.Element {
  const { account } = useOperator();
  const { path, query } = useRoute();
  const [name = '', id] = path;
  const current = SCREENS.find((screen) => screen.path === name) ?? SCREENS[0];
  const { List, One } = current;
  const nav = (
    <nav>
      {SCREENS.map((screen) => (
        <a
          key={screen.path}
          href={hrefOf(screen.path)}
          aria-current={screen === current ? 'page' : undefined}
        >
          {screen.label}
        </a>
      ))}
    </nav>
  );
  const badge = !account.canAct && (
    <Badge tone="grey">{account.readOnly ? 'Read-only server' : 'Read-only'}</Badge>
  );
  return (
    <Frame nav={nav} badge={badge}>
      {One && id ? <One key={id} id={id} /> : <List query={query} />}
    </Frame>
  );
}

render(
  <SignedIn purpose="Sign in as an operator.">
    <Console />
  </SignedIn>,
  document.getElementById('app') as HTMLElement,
);
