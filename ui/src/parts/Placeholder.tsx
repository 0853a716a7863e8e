import { CircleAlert, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Query } from "../backend/useQuery";
import { Button } from "./Button";

interface PlaceholderProps {
  icon: LucideIcon;
  title: string;
  actions?: ReactNode;
  children?: ReactNode;
}

/** Fills a pane that has nothing to show, and offers the next step. */
export function Placeholder({ icon: Icon, title, actions, children }: PlaceholderProps) {
  return (
    <div className="placeholder">
      <Icon size={30} strokeWidth={1.5} aria-hidden />
      <h2>{title}</h2>
      {children && <p className="prose">{children}</p>}
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export function Spinner() {
  return <LoaderCircle className="spinner" size={15} aria-hidden />;
}

interface LoadedProps<T> {
  query: Query<T>;
  /** What is being loaded, as in "the models". */
  what: string;
  children: (data: T) => ReactNode;
}

/** Shows a query's data, or that it is on its way, or why it failed. */
export function Loaded<T>({ query, what, children }: LoadedProps<T>) {
  if (query.failure) {
    const retry = <Button onClick={query.reload}>Try again</Button>;
    return <Placeholder icon={CircleAlert} title={`Could not load ${what}`} actions={retry}>{query.failure.message}</Placeholder>;
  }
  if (query.data === undefined) {
    return <div className="placeholder loading" role="status"><Spinner /><p>Loading {what}…</p></div>;
  }
  return children(query.data);
}

/** For a query that only adds to what is shown. It says nothing unless the query failed. */
export function Unloaded({ query, what }: { query: Query<unknown>; what: string }) {
  return query.failure && <span className="problem">Could not load {what}: {query.failure.message} <button type="button" className="link" onClick={query.reload}>Load again</button></span>;
}
