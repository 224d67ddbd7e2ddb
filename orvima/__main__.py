from orvima.cli.main import main

raise SystemExit(main())
