import { render, type JSX } from 'preact';
import { Frame } from '../shared/frame.js';
import { useRoute } from '../shared/route.js';
import { SignedIn } from '../sign-in/signed-in.js';
import { ApprovalList } from './approval-list.js';
import { ApprovalPage } from './approval-page.js';

function Approvals(): JSX.Element {
  const [id] = useRoute().path;
  return <Frame>{id ? <ApprovalPage key={id} id={id} /> : <ApprovalList />}</Frame>;
}

render(
  <SignedIn purpose="Sign in to see what needs your approval.">
    <Approvals />
  </SignedIn>,
  document.getElementById('app') as HTMLElement,
);
