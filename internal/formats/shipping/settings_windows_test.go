package shipping

import "testing"

func TestRelativeTakesAnySpellingOfTheFolder(t *testing.T) {
	for path, want := range map[string]string{
		`c:\game\Art\rock.png`:  "Art/rock.png",
		`C:/Game/Art/rock.png`:  "Art/rock.png",
		`C:\Game\a.glb#rig:arm`: "a.glb#rig:arm",
		`C:\Games\rock.png`:     `C:\Games\rock.png`,
		`D:\Game\rock.png`:      `D:\Game\rock.png`,
	} {
		if got := Relative(`C:\Game`, path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
