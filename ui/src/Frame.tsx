import { Boxes, ClipboardList, Command, Crosshair, Keyboard, MessageCircle, MessagesSquare, Play, Search, Settings, WifiOff } from "lucide-react";
import { useState } from "react";
import icon from "../../icons/icon.svg";
import { call } from "./backend/bridge";
import { useQuery } from "./backend/useQuery";
import { ChatScreen } from "./chat/ChatScreen";
import { HuntScreen } from "./hunt/HuntScreen";
import { Importing } from "./importing/Importing";
import { ModelsScreen } from "./models/ModelsScreen";
import { go, place } from "./navigation";
import { Palette } from "./palette/Palette";
import { Boundary } from "./parts/Boundary";
import { IconButton } from "./parts/Button";
import { ShortcutHelp } from "./parts/ShortcutHelp";
import { Recoverable } from "./recovery/Recoverable";
import { switchReplyFormat } from "./replies/format";
import { ReviewScreen } from "./review/ReviewScreen";
import { RunScreen } from "./run/RunScreen";
import { SearchScreen } from "./search/SearchScreen";
import { SettingsScreen } from "./settings/SettingsScreen";
import { useShortcuts } from "./shortcuts";
import { useStore } from "./store";
import { SuitesScreen } from "./suites/SuitesScreen";

const SCREENS = [
  { id: "suites", label: "Suites", Icon: ClipboardList, Screen: SuitesScreen, shortcut: "showSuites" },
  { id: "run", label: "Run", Icon: Play, Screen: RunScreen, shortcut: "showRun" },
  { id: "review", label: "Review", Icon: MessagesSquare, Screen: ReviewScreen, shortcut: "showReview" },
  { id: "hunt", label: "Hunt", Icon: Crosshair, Screen: HuntScreen, shortcut: "showHunt" },
  { id: "search", label: "Search", Icon: Search, Screen: SearchScreen, shortcut: "showSearch" },
  { id: "models", label: "Models", Icon: Boxes, Screen: ModelsScreen, shortcut: "showModels" },
  { id: "chat", label: "Chat", Icon: MessageCircle, Screen: ChatScreen, shortcut: "showChat" },
  { id: "settings", label: "Settings", Icon: Settings, Screen: SettingsScreen, shortcut: "showSettings" },
] as const;

export function Frame() {
  const { screen } = useStore(place);
  const [helping, setHelping] = useState(false);
  const [commanding, setCommanding] = useState(false);
  const offline = useQuery([], () => call("is_offline"));
  useShortcuts({
    // On its own screen, Search's keys lead back to its field.
    ...Object.fromEntries(SCREENS.filter(({ id }) => id !== "search" || screen !== id).map(({ id, shortcut }) => [shortcut, () => go.screen(id)])),
    palette: () => setCommanding(true),
    exactText: switchReplyFormat,
    help: () => setHelping(true),
  });
  return (
    <div className="frame">
      <nav className="rail" aria-label="Screens">
        <img src={icon} width={32} height={32} alt="Rehearsal" />
        {SCREENS.map(({ id, label, Icon }) => (
          <button key={id} type="button" className="destination" aria-current={id === screen ? "page" : undefined} onClick={() => go.screen(id)}>
            <Icon size={19} strokeWidth={1.8} aria-hidden />
            {label}
          </button>
        ))}
        <div className="grow" />
        {offline.data && (
          <button type="button" className="destination offline" title="Offline mode is on" onClick={() => go.screen("settings")}>
            <WifiOff size={19} strokeWidth={1.8} aria-hidden />
            Offline
          </button>
        )}
        <IconButton icon={Command} label="Command palette" onClick={() => setCommanding(true)} />
        <IconButton icon={Keyboard} label="Keyboard shortcuts" onClick={() => setHelping(true)} />
      </nav>
      <main>
        <Recoverable opening={offline}>
          {SCREENS.map(({ id, Screen }) => id === screen && <Boundary key={id}><Screen offline={offline} /></Boundary>)}
        </Recoverable>
      </main>
      <Importing />
      {commanding && <Palette onClose={() => setCommanding(false)} />}
      {helping && <ShortcutHelp onClose={() => setHelping(false)} />}
    </div>
  );
}
