import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { asFailure, type Failure } from "../backend/failure";
import { leaveScreen } from "../navigation";
import { Button } from "./Button";
import { Placeholder } from "./Placeholder";

/** What throws while it is drawn takes only itself down, and says so. */
export class Boundary extends Component<{ children: ReactNode }, { failure?: Failure }> {
  state: { failure?: Failure } = {};

  static getDerivedStateFromError(error: unknown) {
    return { failure: asFailure(error) };
  }

  render() {
    if (!this.state.failure) return this.props.children;
    const retry = () => this.setState({ failure: undefined });
    const actions = (
      <>
        <Button onClick={retry}>Try again</Button>
        <Button onClick={() => { leaveScreen(); retry(); }}>Go back</Button>
      </>
    );
    return <Placeholder icon={CircleAlert} title="This screen broke" actions={actions}>{this.state.failure.message}</Placeholder>;
  }
}
