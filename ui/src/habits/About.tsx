import icon from "../../../icons/icon.svg";
import { call } from "../backend/bridge";
import { useQuery } from "../backend/useQuery";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { pieces } from "../parts/LongText";
import { Loaded } from "../parts/Placeholder";

export function About({ onLicences, onClose }: { onLicences: () => void; onClose: () => void }) {
  const about = useQuery([], () => call("about"));
  return (
    <Dialog title="About Rehearsal" onClose={onClose}>
      <Loaded query={about} what="the version">
        {({ version, licence }) => (
          <div className="about">
            <img src={icon} width={56} height={56} alt="" />
            <div>
              <p><strong>Test a chatbot before its customers do.</strong></p>
              <p className="soft">Version {version}, under the {licence} licence.</p>
              <p className="soft">It has no telemetry, and needs no account.</p>
            </div>
          </div>
        )}
      </Loaded>
      <div className="actions">
        <Button onClick={onLicences}>Third-party licences</Button>
        <Button onClick={onClose}>Close</Button>
      </div>
    </Dialog>
  );
}

export function Licences({ onClose }: { onClose: () => void }) {
  const notices = useQuery([], () => call("third_party_notices"));
  return (
    <Dialog title="Third-party licences" onClose={onClose}>
      <Loaded query={notices} what="the licences">
        {(text) => text === null
          ? <p>This copy was built without <code>THIRD-PARTY-NOTICES.txt</code>, which the packages hold. In the source folder, <code>scripts/notices</code> writes it.</p>
          : <div className="notices prose scroll" role="region" aria-label="Licences" tabIndex={0}>{pieces(text).map((piece, index) => <div key={index} className="piece">{piece}</div>)}</div>}
      </Loaded>
      <div className="actions"><Button onClick={onClose}>Close</Button></div>
    </Dialog>
  );
}
